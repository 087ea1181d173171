"""Send `params` where scikit-learn's metadata routing says, when it is switched on."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from lcreport.base.errors import SettingsError
from lcreport.measure.scorers import Scorer


def routed(
    estimator: Any, scorers: list[Scorer], params: Mapping[str, Any], *, is_default_scoring: bool
) -> tuple[Mapping[str, Any], list[Scorer]]:
    """The keywords for `fit`, and the scorers with theirs. Without routing, `fit` gets them all."""
    from sklearn import get_config
    from sklearn.metrics import check_scoring

    if not params or not get_config()["enable_metadata_routing"]:
        return params, scorers
    if is_default_scoring and _requested(estimator, "score", params):
        scorers = [replace(scorers[0], call=check_scoring(estimator), is_made=False)]

    used = _requested(estimator, "fit", params)
    fit_params = _sent(estimator, "fit", params)
    served = []
    for scorer in scorers:
        wanted = _requested(scorer.call, "score", params)
        used |= wanted
        served.append(
            replace(scorer, params=_sent(scorer.call, "score", {key: params[key] for key in wanted}))
        )
    # Weights may have been declined on purpose. Any other keyword that nothing asks for is a slip.
    if unused := sorted(params.keys() - used - {"sample_weight"}):
        remedy = "Give groups= instead." if unused[0] == "groups" else "Request it with set_fit_request."
        raise SettingsError(f"Metadata routing is on, and nothing requests '{unused[0]}' of params. {remedy}")
    return fit_params, served


def _requested(consumer: Any, method: str, params: Mapping[str, Any]) -> set[str]:
    from sklearn.utils.metadata_routing import get_routing_for_object

    return set(get_routing_for_object(consumer).consumes(method, list(params)))


def _sent(consumer: Any, method: str, params: Mapping[str, Any]) -> dict[str, Any]:
    from sklearn.exceptions import UnsetMetadataPassedError
    from sklearn.utils.metadata_routing import MetadataRouter, MethodMapping

    mapping = MethodMapping().add(caller=method, callee=method)
    router = MetadataRouter(owner="lcreport").add(consumer=consumer, method_mapping=mapping)
    try:
        return dict(router.route_params(caller=method, params=params)["consumer"][method])
    except UnsetMetadataPassedError as error:
        raise SettingsError(" ".join(str(error).split())) from None
