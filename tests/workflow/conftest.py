from tests.workflow.clones import checkout, clone  # noqa: F401
