"""An app made with Slack's own SDK, which checks the double and the bot's blocks.

Usage: slack_sdk_app.py API_URL BOT_TOKEN APP_TOKEN
Prints "ready", and then answers each mention by posting that thread's messages
of the bot again, rebuilt from the SDK's own classes.
"""

import json
import logging
import sys
from typing import Any

from slack_sdk import WebClient
from slack_sdk.models.blocks import Block, RichTextElementParts
from slack_sdk.socket_mode import SocketModeClient
from slack_sdk.socket_mode.client import BaseSocketModeClient
from slack_sdk.socket_mode.request import SocketModeRequest
from slack_sdk.socket_mode.response import SocketModeResponse

SPANS: dict[str, Any] = {
    "text": RichTextElementParts.Text,
    "link": RichTextElementParts.Link,
}


class Complaints(logging.Handler):
    """The SDK only logs a type or a field that it doesn't know."""

    def emit(self, record: logging.LogRecord) -> None:
        text = record.getMessage()
        if record.levelno >= logging.WARNING or "unknown" in text.lower():
            print("complaint:", " ".join(text.split()), flush=True)


def rebuild(block: dict[str, Any]) -> Block:
    parsed = Block.parse(dict(block))
    if parsed is None:
        raise ValueError(f"no block: {block}")
    parsed.validate_json()
    if json.loads(json.dumps(parsed.to_dict())) != block:
        raise ValueError(f"the SDK makes {parsed.to_dict()} of {block}")
    check_spans(block)
    return parsed


def check_spans(node: object) -> None:
    """Block.parse leaves what is inside rich text as it is."""
    if isinstance(node, list):
        for item in node:
            check_spans(item)
    elif isinstance(node, dict):
        fields = dict(node)
        if (span := SPANS.get(fields.pop("type", ""))) is not None:
            span(**fields).validate_json()
        check_spans(list(node.values()))


def answer(client: BaseSocketModeClient, request: SocketModeRequest) -> None:
    client.send_socket_mode_response(SocketModeResponse(request.envelope_id))
    event, web = request.payload["event"], client.web_client
    if event["type"] != "app_mention":
        return
    where = {"channel": event["channel"], "ts": event["thread_ts"]}
    for page in web.conversations_replies(**where):
        for message in page["messages"]:
            if "blocks" in message:
                web.chat_postMessage(
                    channel=event["channel"],
                    thread_ts=event["thread_ts"],
                    text="again",
                    blocks=[rebuild(block) for block in message["blocks"]],
                )
    print("done", flush=True)


def main(api_url: str, bot_token: str, app_token: str) -> None:
    logging.getLogger().addHandler(Complaints())
    logging.getLogger("slack_sdk.models").setLevel(logging.DEBUG)
    web = WebClient(bot_token, base_url=api_url)
    web.auth_test()
    client = SocketModeClient(app_token, web_client=web)
    client.socket_mode_request_listeners.append(answer)
    client.connect()
    print("ready", flush=True)
    sys.stdin.read()
    client.close()


if __name__ == "__main__":
    main(*sys.argv[1:])
