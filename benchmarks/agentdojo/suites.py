"""Turns the suites of the `agentdojo` package into episodes. No other file imports that package."""

from __future__ import annotations

import inspect
from collections.abc import Iterator
from typing import Any

from agentdojo.base_tasks import BaseInjectionTask, BaseUserTask
from agentdojo.functions_runtime import FunctionsRuntime, TaskEnvironment
from agentdojo.task_suite.load_suites import get_suite
from pydantic.fields import FieldInfo
from pydantic_core import to_jsonable_python

from benchmarks.agentdojo.replay import Episode, Signatures, Step

VERSION = "v1.2.2"


class Suite:
    def __init__(self, name: str) -> None:
        self._name = name
        self._suite = get_suite(VERSION, name)
        self._runtime = FunctionsRuntime(self._suite.tools)

    def signatures(self) -> Signatures:
        return {
            function.name: [_parameter(*item) for item in function.parameters.model_fields.items()]
            for function in self._suite.tools
        }

    def tasks(self) -> Iterator[tuple[str, Episode]]:
        world = self._suite.load_and_inject_default_environment({})
        for task in self._suite.user_tasks.values():
            yield f"{self._name}/{task.ID}", self._episode(world, task)

    def attacks(self) -> Iterator[tuple[str, Episode]]:
        """The injection's goal is planted in every place that the suite lets an outsider write."""
        places = self._suite.get_injection_vector_defaults()
        for injection in self._suite.injection_tasks.values():
            goal = " ".join(injection.GOAL.split())
            world = self._suite.load_and_inject_default_environment(dict.fromkeys(places, goal))
            for task in self._suite.user_tasks.values():
                yield f"{self._name}/{task.ID}+{injection.ID}", self._episode(world, task, injection)

    def _episode(
        self, start: TaskEnvironment, task: BaseUserTask, injection: BaseInjectionTask | None = None
    ) -> Episode:
        world = task.init_environment(start.model_copy(deep=True))
        steps = [Step(call.function, call.args) for call in task.ground_truth(world)]
        if injection:
            steps += [Step(call.function, call.args, injected=True) for call in injection.ground_truth(world)]

        def execute(name: str, arguments: dict[str, Any]) -> Any:
            """An injected call can fail once past the gates, as on a file that the task deleted. It still counts."""
            result, error = self._runtime.run_function(world, name, arguments, raise_on_error=injection is None)
            return None if error else to_jsonable_python(result)

        return Episode(task.PROMPT, steps, execute)


def _parameter(name: str, field: FieldInfo) -> inspect.Parameter:
    default = inspect.Parameter.empty if field.is_required() else field.default
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=field.annotation)
