"""An internal job: a monthly report from files, a database and a service. Run `python -m corridor.examples.report`."""
