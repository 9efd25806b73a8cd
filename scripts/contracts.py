"""An import-linter contract for what imports cannot show: which modules call a method."""

import ast
from pathlib import Path

from importlinter import Contract, ContractCheck, fields, output

PACKAGE = Path(__file__).parent.parent / "src/thoughtline"


class Calls(Contract):
    """Calls that end like one of `calls` are made `only_in` some modules, or are `forbidden_in` some."""

    calls = fields.ListField(subfield=fields.StringField())
    only_in = fields.ListField(subfield=fields.StringField(), required=False)
    forbidden_in = fields.ListField(subfield=fields.StringField(), required=False)

    def check(self, graph, verbose) -> ContractCheck:
        places = [
            f"{path.relative_to(PACKAGE)}:{node.lineno} calls {ast.unparse(node.func)}"
            for path in sorted(PACKAGE.rglob("*.py"))
            if self._is_barred(".".join(path.relative_to(PACKAGE).with_suffix("").parts))
            for node in ast.walk(ast.parse(path.read_text("utf-8")))
            if isinstance(node, ast.Call) and ast.unparse(node.func).endswith(tuple(self.calls))
        ]
        return ContractCheck(kept=not places, metadata={"places": places})

    def render_broken_contract(self, check: ContractCheck) -> None:
        for place in check.metadata["places"]:
            output.print_error(place)

    def _is_barred(self, module: str) -> bool:
        is_named = any(f"{module}.".startswith(f"{name}.") for name in self.only_in or self.forbidden_in)
        return not is_named if self.only_in else is_named
