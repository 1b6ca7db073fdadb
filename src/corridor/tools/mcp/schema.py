"""Arguments that a server describes with a JSON schema."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from corridor.errors import InvalidValue
from corridor.tools.mcp.readings import read_as
from corridor.tools.signature import Parameters, Unclear, refuse_unclear
from corridor.values.codec import UNTYPED, codec_for
from corridor.values.comparing import check_size
from corridor.values.money import Amounts
from corridor.values.packing import Json, unpack
from corridor.values.readings import without_marks


class RemoteParameters(Parameters):
    def __init__(self, schema: dict[str, Any]) -> None:
        from jsonschema import Draft202012Validator, validators
        from referencing import Registry

        fields = schema.get("properties", {})
        # An argument that the schema does not name would reach the server unseen by any gate.
        self.schema = {"type": "object", "properties": fields, "additionalProperties": False} | schema
        self.amounts = Amounts({})
        self.names = tuple(fields)
        self.codec = codec_for(UNTYPED)
        self._defaults = {name: f["default"] for name, f in fields.items() if isinstance(f, dict) and "default" in f}
        # With an empty registry, a server's `$ref` cannot make us fetch a URL.
        self._validator = validators.validator_for(schema, Draft202012Validator)(self.schema, registry=Registry())

    def encode(self, arguments: Mapping[str, Any]) -> dict[str, Json]:
        refuse_unclear(arguments)
        data: dict[str, Json] = self.codec.encode(self._defaults | dict(arguments), "the arguments")[0]
        try:
            faults = [f"{e.json_path}: {e.message[:200]}" for e in self._validator.iter_errors(dict(arguments))]
        except Exception as error:
            raise InvalidValue(f"the server's schema cannot be used: {error}") from None
        if faults:
            raise InvalidValue(f"the arguments did not validate: {'; '.join(faults[:10])}")
        return data

    def _read(self, arguments: dict[str, Any]) -> dict[str, Any]:
        try:
            check_size(arguments, "the arguments")
            return dict(without_marks(read_as(arguments, self.schema)))
        except InvalidValue as error:
            return dict.fromkeys(arguments, Unclear(error.reason))

    def decode(self, data: dict[str, Json]) -> dict[str, Any]:
        return dict(unpack(data))

    def to_send(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        """Gates see every default, but a null one stays here: servers declare it for types that refuse null."""
        nulls = {name for name, default in self._defaults.items() if default is None}
        optional = nulls.difference(self.schema.get("required", ()))
        return {name: value for name, value in arguments.items() if value is not None or name not in optional}
