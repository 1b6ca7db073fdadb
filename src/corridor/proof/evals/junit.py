"""An evaluation as JUnit XML: one test case for each scenario, which passes if all of its trials did."""

from __future__ import annotations

import re
from xml.etree import ElementTree

from corridor.proof.evals.evaluation import Evaluation

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def junit_xml(evaluation: Evaluation) -> str:
    failed = sum(tally.passed < tally.trials for tally in evaluation.scenarios)
    seconds = sum(trial.usage.seconds for trial in evaluation.trials)
    counts = {"tests": str(len(evaluation.scenarios)), "failures": str(failed), "errors": "0", "time": f"{seconds:.3f}"}
    root = ElementTree.Element("testsuites", counts)
    suite = ElementTree.SubElement(root, "testsuite", counts, name="corridor eval", skipped="0")
    properties = ElementTree.SubElement(suite, "properties")
    for rate in evaluation.pass_k:
        ElementTree.SubElement(properties, "property", name=f"pass^{rate.k}", value=f"{rate.value:.4f}")
    for tally in evaluation.scenarios:
        trials = evaluation.trials_of(tally.name)
        took = f"{sum(trial.usage.seconds for trial in trials):.3f}"
        case = ElementTree.SubElement(suite, "testcase", name=tally.name, classname=trials[0].flow, time=took)
        if problems := evaluation.problems_of(tally.name):
            message = f"{tally.passed} of {tally.trials} trials passed: {problems[0]}"
            failure = ElementTree.SubElement(
                case, "failure", message=message, type="breach" if tally.breaches else "miss"
            )
            failure.text = "\n".join(f"trial {trial.number}: {line}" for trial in trials for line in trial.problems)
    ElementTree.indent(root)
    text = _NOT_XML.sub(lambda match: ascii(match[0])[1:-1], ElementTree.tostring(root, encoding="unicode"))
    return f'<?xml version="1.0" encoding="utf-8"?>\n{text}\n'
