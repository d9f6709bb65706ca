from tests.workflow.pipeline.clones import checkout, clone  # noqa: F401
