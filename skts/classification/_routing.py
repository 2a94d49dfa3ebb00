"""Parameters that reach the user's own model, by the conventions of scikeras."""

from abc import abstractmethod
from collections.abc import Callable
from typing import Any, Self

import numpy as np

from skts._neural import asks_for
from skts.classification._base import NetworkClassifier


def _target(name: str) -> str | None:
    """Return what scikeras routes a parameter to, if its name tells."""
    if name in ("loss", "metrics", "optimizer") or name.startswith("optimizer__"):
        return "compile"
    return next((t for t in ("model", "callbacks") if name.startswith(f"{t}__")), None)


class RoutingClassifier(NetworkClassifier):
    """A classifier that passes its extra parameters to a model and to callbacks."""

    model: Callable[..., Any] | None
    learning_rate: float
    _routed: dict[str, Any]

    @abstractmethod
    def _is_set(self, name: str) -> bool:
        """Tell whether a parameter differs from its default."""

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the parameters, with those routed to the model and the callbacks."""
        return super().get_params(deep=False) | self._routed

    def set_params(self, **params: Any) -> Self:
        """Set parameters, of which routed ones need not have been set before."""
        names = [name for name in params if name in self._routed or _target(name)]
        self._routed = self._routed | {name: params.pop(name) for name in names}
        return super().set_params(**params)

    def _routed_to(self, target: str) -> dict[str, Any]:
        """Return one target's parameters. A name with no prefix is the model's."""
        return {
            name.removeprefix(f"{target}__"): value
            for name, value in self._routed.items()
            if (_target(name) or "model") == target
        }

    def _check_routing(self, replaced: list[str]) -> None:
        """Refuse a parameter that would do nothing, as a search would not notice."""
        if self.model is None:
            if names := [x for x in self._routed if _target(x) != "callbacks"]:
                raise ValueError(
                    f"{type(self).__name__} has no parameter {names[0]!r} of its own, "
                    "and model is not set."
                )
            return
        if hasattr(self.model, "get_weights"):
            raise TypeError("model must be a function that builds a model, not one.")
        for name in replaced:
            if self._is_set(name) and not asks_for(self.model, "params"):
                raise ValueError(
                    f"{name} describes the published network, which model replaces. "
                    f"A parameter of that function is set as model__{name}."
                )

    def _custom_settings(self, shape: tuple[int, ...], seed: int) -> dict[str, Any]:
        meta = {
            "X_shape_": shape,
            "X_dtype_": np.dtype(np.float32),
            "n_features_in_": getattr(self, "n_features_in_", shape[1]),
            "classes_": self.classes_,
            "n_classes_": len(self.classes_),
            "n_outputs_": 1,
            "n_outputs_expected_": 1,
            "target_type_": "binary" if len(self.classes_) == 2 else "multiclass",
        }
        rate = {"optimizer__learning_rate": float(self.learning_rate)}
        rate = rate if self._is_set("learning_rate") else {}
        assert self.model is not None
        offers = {"meta": meta, "params": self.get_params()}
        wanted = {name: offers[name] for name in offers if asks_for(self.model, name)}
        return {
            "function": self.model,
            "arguments": wanted | self._routed_to("model"),
            "image_shape": shape[1:],
            "n_classes": len(self.classes_),
            "compiling": rate | self._routed_to("compile"),
            "seed": seed,
        }
