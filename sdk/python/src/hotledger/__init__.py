"""A client of hotledger. Every operation has a key and is retried under it, so it applies at most once."""

from hotledger import types as types
from hotledger._async.client import AsyncHotledger as AsyncHotledger
from hotledger._async.holding import AsyncHold as AsyncHold
from hotledger._requests import new_key as new_key
from hotledger._sync.client import Hotledger as Hotledger
from hotledger._sync.holding import Hold as Hold
from hotledger._webhooks import UnknownEvent as UnknownEvent
from hotledger._webhooks import verify_webhook as verify_webhook
from hotledger.errors import DoubtError as DoubtError
from hotledger.errors import HotledgerError as HotledgerError
from hotledger.errors import RefusalError as RefusalError
from hotledger.errors import TransportError as TransportError
from hotledger.errors import UnpaidError as UnpaidError
from hotledger.errors import WebhookError as WebhookError
from hotledger.refusals import *  # noqa: F403 - the names are generated
