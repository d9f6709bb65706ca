"""What trains. base.py says what a learner provides, registry.py lists them, and loop.py drives any of them."""
