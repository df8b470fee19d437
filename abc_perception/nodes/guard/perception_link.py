"""What the guard learns from the perception node's parameters."""

import difflib
from typing import Any

from rcl_interfaces.srv import GetParameters

from abc_perception.braking.actions import DEFAULT_TABLE, Table, table_key
from abc_perception.bundle import Bundle, BundleError


class PerceptionLink:
    """Asks for the signs' size and the model, so that nobody has to set them twice."""

    def __init__(self, node: Any) -> None:
        self.sign_size_m = 0.0
        self._client = node.create_client(GetParameters, 'perception/get_parameters')
        self._request: Any = None
        self._model = ''
        self._labels = _labels_of(self._model)

    def ask(self) -> None:
        """Ask again without waiting. A node that was killed may never answer."""
        if self._request:
            self._client.remove_pending_request(self._request)
        if self._client.service_is_ready():
            request = GetParameters.Request(names=['sign_size_m', 'model'])
            self._request = self._client.call_async(request)
            self._request.add_done_callback(self._on_answer)

    def unknown_labels(self, table: Table) -> list[str]:
        """Describe each of the user's entries in the table that the model can never report."""
        found = []
        for label, entry in table.items():
            if self._labels and label not in self._labels and entry != DEFAULT_TABLE.get(label):
                meant = difflib.get_close_matches(label, self._labels, 1)
                hint = f'. Did you mean "{meant[0]}"?' if meant else ''
                model = self._model or 'the shipped model'
                found.append(f'actions.{label} has no effect: {model} lacks that label{hint}')
        return found

    def _on_answer(self, request: Any) -> None:
        if (answer := request.result()) and len(answer.values) == 2:
            size, model = answer.values
            self.sign_size_m = size.double_value or float(size.integer_value)
            if model.string_value != self._model:
                self._model, self._labels = model.string_value, _labels_of(model.string_value)


def _labels_of(model: str) -> set[str]:
    """Return nothing for a model that can't be read from here, as on another computer."""
    try:
        levels = Bundle.load(model).hierarchy.levels
    except BundleError:
        return set()
    return {table_key(label) for level in levels for label in level.labels}
