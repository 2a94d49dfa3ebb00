"""Bringing the state of a saved estimator up to today's format.

Each step describes an older model in today's terms, so that it gives the same output
and no other module needs to know that it is old.
"""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

import numpy as np

#: 1: no number in the pickle. 2: roles of columns recorded, opaque state private.
#: 3: the imputers' draws and long forecasts are calibrated.
FORMAT = 3

State = dict[str, Any]
Step = Callable[[State], None]

_STEPS: defaultdict[tuple[int, str], list[Step]] = defaultdict(list)


def _upgrades(*classes: str, from_format: int) -> Callable[[Step], Step]:
    """Register a step for these classes and their subclasses; a base's runs first."""

    def register(step: Step) -> Step:
        for name in classes:
            _STEPS[from_format, name].append(step)
        return step

    return register


def migrate(cls: type, state: State, saved_format: int) -> None:
    """Change the state that an instance of ``cls`` was saved with, in place."""
    if saved_format > FORMAT:
        raise ValueError(
            f"This {cls.__name__} was saved in format {saved_format}, by a newer skts. "
            f"This one opens formats up to {FORMAT}: upgrade it."
        )
    for old in range(saved_format, FORMAT):
        for ancestor in reversed(cls.__mro__):
            for step in _STEPS[old, ancestor.__name__]:
                step(state)


@_upgrades("Estimator", from_format=1)
def _hide_step_labels(state: State) -> None:
    if "step_labels_in_" in state:
        state["_step_labels_"] = state.pop("step_labels_in_")


@_upgrades("CNNClassifier", from_format=1)
def _record_the_network(state: State) -> None:
    state["_routed"] = {}
    if "weights_" not in state:
        return
    channels, height, width = shape = state["image_shape_"]
    state["_settings_"] = {
        "image_shape": (height, width, channels),
        "n_classes": len(state["classes_"]),
        "filters": tuple(map(int, state["filters"])),
        **{k: int(state[k]) for k in ("kernel_size", "pool_size", "dense_units")},
        **{k: float(state[k]) for k in ("dropout", "dense_dropout")},
    }
    state["_input_shape_"] = (width,) if "n_features_in_" in state else shape
    state["_has_channels_last_"] = False


@_upgrades("ImagingClassifier", from_format=1)
def _keep_the_trained_network(state: State) -> None:
    state.update(network="trained", n_shapelets=0)
    if "head_" not in state:
        return
    opaque = "mean scale components usual_length class_means signal_mean signal_scale"
    for name in opaque.split():
        if f"{name}_" in state:
            state[f"_{name}_"] = state.pop(f"{name}_")
    head = dict(state.pop("head_"))
    # Class weights were factors on the probabilities, and did not enter the ridge.
    priors = np.log(state["class_weight_"].clip(np.finfo(float).tiny))
    state.update(
        _filters_=state.pop("fixed_filters_"),
        _normalized_filters_={},
        _shapelets_=[],
        _pretrained_={},
        _familiar_={},
        _architecture_={
            "size": int(state["size"]),
            "filters": tuple(map(int, state["filters"])),
        },
        _ridge_={
            "coefficients": head.pop("coefficients"),
            "intercepts": head.pop("intercepts") + state["temperature_"] * priors,
        },
        _columns_=head,
    )


@_upgrades("TableTransformer", from_format=1)
def _find_roles_in_each_call(state: State) -> None:
    if "columns_" in state:
        state.update(time_column_=None, id_column_=None, _date_order_=None)


@_upgrades("ReadingCleaner", from_format=1)
def _clean_all_series_alike(state: State) -> None:
    if "columns_" in state:
        unknown = {"levels": np.zeros(0), "longest": np.nan, "resting": []}
        limits = zip(state["detection_limits_"], state["valid_ranges_"], strict=True)
        profiles = [{"limit": a, "highest": b[1], **unknown} for a, b in limits]
        state.update(markers_={}, _profiles_={None: profiles})


@_upgrades("SktimeImputer", from_format=1)
def _fitted_without_an_id(state: State) -> None:
    if "estimator_" in state:
        state["_fitted_id_"] = None


@_upgrades("TableImputer", from_format=1)
def _rename_unit(state: State) -> None:
    if scaling := state.get("scaling_"):
        scaling["unit"] = scaling.pop("knee")


@_upgrades("LSTMImputer", from_format=1)
def _add_the_later_stages(state: State) -> None:
    """Describe the model in today's terms, with zero weight on all that it lacked."""
    if not (scaling := state.pop("scaling_", None)):
        return
    is_angle, n_channels = scaling["period"] > 0, state["architecture_"]["n_channels"]
    n_columns = len(is_angle)
    low, high = np.where(is_angle[:, None], [-np.inf, np.inf], state["ranges_"]).T
    limits = {
        "floor": np.where(low == high, low, np.where(low >= 0, 0, -np.inf)),
        "ceiling": np.where(low == high, high, np.inf),
        "snap": np.full((2, n_columns), np.nan),
        "idle": np.full((2, 48, n_columns), np.nan),
    }
    state["_profiles_"] = {None: {**scaling, "low": low, "high": high, **limits}}
    state["_smoother_"] = {
        **state.pop("smoother_"),
        "coupling": np.eye(n_channels, dtype="f4"),
    }
    state["_regression_"] = {
        "predictors": np.zeros((n_channels, 0), int),
        "coefficients": np.zeros((n_channels, 1, 57), "f4"),
    }
    state["_stack_"] = {
        "fill_weights": np.zeros((n_channels, 4, 7), "f4"),
        "width_weights": np.zeros((2, n_channels, 13), "f4"),
    }
    state["_blend_weights_"] = np.outer(state.pop("trust_"), np.ones(4))
    state["_gains_"] = np.ones((n_columns, 4))
    sizes = state.pop("calibration_").reshape(3, 1, 4, -1)[state.pop("column_kinds_")]
    signed = np.concatenate([-sizes[..., :0:-1], sizes], axis=-1).repeat(3, axis=1)
    state["_quantiles_"] = signed.reshape(-1, signed.shape[-1])
    shares = np.full((n_columns, 4, 4), 0.25)
    state["_copula_"] = {"shares": shares, "mixing": np.eye(n_columns)}

    state["_architecture_"] = state.pop("architecture_")
    weights = state["_weights_"] = state.pop("weights_")
    places = np.eye(12, dtype="f4")[:, [0, 1, 2, 6, 7, 8, 9, 10]]
    *cells, calendar = weights[0].reshape(n_channels + 1, 8, -1)
    weights[0] = np.vstack([*(places @ cells), np.pad(calendar, ((0, 4), (0, 0)))])
    weights[-8] = places @ weights[-8]
    weights[-4] = np.pad(weights[-4], ((0, 0), (0, 3)))
    weights[-3] = np.pad(weights[-3], (0, 3))


@_upgrades("ForecastImputer", from_format=1)
def _one_profile_for_all_series(state: State) -> None:
    if not (scaling := state.pop("scaling_", None)):
        return
    model, alarm = state.pop("model_"), state.pop("alarm_")
    del model["lowest"]
    model |= {"feedback": True, "withholds": False}
    has_channel = np.stack([scaling["period"] >= 0, scaling["period"] > 0])
    moments = np.zeros((3, *has_channel.shape), dtype=np.float32)
    moments[:, has_channel] = [
        model.pop(k) for k in ("start", "deviation", "usual_change")
    ]
    usual_error = scaling["unit"].copy()
    usual_error[[c in state["targets_"] for c in state["columns_"]]] = alarm[
        "usual_error"
    ]
    low, high = state["ranges_"].T
    profile = {"low": low, "high": high, "usual_error": usual_error, "moments": moments}
    ones = np.ones(len(low))
    profile |= {"floor": -np.inf * ones, "ceiling": np.inf * ones}
    profile["baselines"] = np.stack([profile["floor"], profile["ceiling"]])
    profile |= {"largest_jump": ones, "may_repeat": ones > 0}
    state["_profiles_"], state["_ids_"] = {None: scaling | profile}, {}
    state["_model_"], state["_dead_zones_"] = model, 0 * ones
    state["tolerance_"] = 1.001 * state["tolerance_"]  # it equalled one residual


@_upgrades("ColdDeckImputer", from_format=1)
def _one_deck_for_all_series(state: State) -> None:
    if scaling := state.pop("scaling_", None):
        state["_scalings_"], state["_places_"] = {None: scaling}, {None: slice(None)}
        state["_deck_waves_"] = np.nan_to_num(state.pop("deck_waves_"))
        # It compared evenly spread donors, on all channels and rows alike.
        rows = np.flatnonzero(~np.isnan(state["deck_"]).all(axis=1))
        rows = rows[:: -(-len(rows) // state["max_donors"])]
        state["_is_donor_"] = np.isin(np.arange(len(state["deck_"])), rows)
        own = np.eye(len(scaling["period"]), dtype=np.float32)
        own = np.hstack([own, own[:, scaling["period"] > 0]])
        own = np.pad(own, ((0, 0), (0, state["_deck_waves_"].shape[1])))
        state["_channel_weights_"] = 1 + own * (own.shape[1] - 1)
        state["_fading_"] = np.ones(state["context"])


@_upgrades("BaseStayClassifier", from_format=1)
def _record_no_roles(state: State) -> None:
    """Columns were looked up at each call, as they are where ``fit`` noted none."""
    if "classes_" in state:
        columns = [
            "time_column_",
            "position_columns_",
            "id_column_",
            "accuracy_column_",
        ]
        state.update(dict.fromkeys([*columns, "time_unit_", "units_", "date_order_"]))


@_upgrades("BaseStayClassifier", from_format=1)
def _keep_the_old_rule(state: State) -> None:
    """Stays ran from their first event to their last, and accuracy was not read."""
    state.update(hold_silences=False, accuracy_column=None)


@_upgrades("AutoregressiveImputer", from_format=2)
def _map_no_draw(state: State) -> None:
    if "_quantiles_" in state:
        state["_mapping_"] = np.zeros((4 * len(state["columns_"]), 2, 1))


@_upgrades("ForecastImputer", from_format=2)
def _keep_whole_moves_in_gaps(state: State) -> None:
    if "_dead_zones_" in state:
        state["_gap_weights_"] = np.ones_like(state["_dead_zones_"])
