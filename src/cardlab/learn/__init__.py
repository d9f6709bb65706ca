"""What trains, and the names with which a user writes a learner.

base.py says what a learner provides, registry.py lists the learners, and loop.py drives any of them.
"""

from cardlab.agents.trained.network import NetworkAgent
from cardlab.agents.trained.strategy import StrategyAgent
from cardlab.agents.trained.table import TableAgent
from cardlab.core.settings import bounded
from cardlab.learn.base import Settings, Task, register_learner

__all__ = ["NetworkAgent", "Settings", "StrategyAgent", "TableAgent", "Task", "bounded", "register_learner"]
