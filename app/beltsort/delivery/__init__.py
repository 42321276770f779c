"""Send the stored events to webhooks and to people: in order, and at least once."""

from beltsort.config import Settings
from beltsort.delivery.courier import Courier
from beltsort.delivery.endpoint import Endpoint

__all__ = ["Courier", "Endpoint", "build_endpoints"]


def build_endpoints(settings: Settings) -> list[Endpoint]:
    """Each kind is imported only if it is configured, to keep the idle service small."""
    endpoints: list[Endpoint] = []
    if settings.webhooks:
        from beltsort.delivery.webhooks import Webhook

        endpoints += [Webhook(name, table) for name, table in settings.webhooks.items()]
    if settings.notify:
        from beltsort.delivery.alerts import Alerts

        endpoints += [Alerts(name, table) for name, table in settings.notify.items()]
    return endpoints
