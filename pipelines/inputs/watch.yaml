# Written by the configure stage. Edit conf/ or params.yaml, not this file.
watch: []
