"""A colleague whose client is matrix-nio, in an encrypted room with the bot.

Usage: nio_colleague.py HOMESERVER USER PASSWORD BOT STORE_FOLDER
Prints each message of the bot as a JSON line, once it is decrypted.
"""

import asyncio
import io
import json
import sys
from typing import Any

import nio


class Colleague:
    def __init__(self, client: nio.AsyncClient, room: str, bot: str) -> None:
        self.client, self.room, self.bot = client, room, bot
        self.unread: list[nio.RoomMessageFormatted] = []

    async def sync(self) -> None:
        response = await self.client.sync(timeout=1000)
        await self.client.send_to_device_messages()
        if self.client.should_upload_keys:
            await self.client.keys_upload()
        if self.client.should_query_keys:
            await self.client.keys_query()
        joined = response.rooms.join.get(self.room)
        for event in joined.timeline.events if joined else []:
            if event.sender != self.bot or "state_key" in event.source:
                continue
            if not event.decrypted:
                raise RuntimeError(f"plaintext or undecryptable: {event.source}")
            if isinstance(event, nio.RoomMessageNotice | nio.RoomMessageText):
                self.unread.append(event)

    async def read(self) -> str:
        """Prints the bot's next message, and returns its id."""
        while not self.unread:
            await self.sync()
        event = self.unread.pop(0)
        print(json.dumps({"text": event.body}), flush=True)
        return str(event.event_id)

    async def send(self, content: dict[str, Any], kind: str = "m.room.message") -> str:
        sent = await self.client.room_send(
            self.room, kind, content, ignore_unverified_devices=True
        )
        return str(sent.event_id)

    async def react(self, message: str, emoji: str) -> None:
        relation = {"rel_type": "m.annotation", "event_id": message, "key": emoji}
        await self.send({"m.relates_to": relation}, "m.reaction")

    async def attach(self, thread: str, name: str, data: bytes) -> None:
        uploaded, keys = await self.client.upload(
            io.BytesIO(data), filename=name, encrypt=True, filesize=len(data)
        )
        await self.send(
            {
                "msgtype": "m.file",
                "body": name,
                "file": {"url": uploaded.content_uri, **keys},
                "m.relates_to": {"rel_type": "m.thread", "event_id": thread},
            }
        )


async def talk(client: nio.AsyncClient, password: str, bot: str) -> None:
    await client.login(password)
    await client.keys_upload()
    encryption = nio.EnableEncryptionBuilder().as_dict()
    created = await client.room_create(
        name="With nio", invite=[bot], initial_state=[encryption]
    )
    colleague = Colleague(client, created.room_id, bot)
    await colleague.read()  # the introduction
    await colleague.react(await colleague.read(), "✅")  # whom the room teaches
    await colleague.read()  # the question, as decided

    thread = await colleague.send(
        {
            "msgtype": "m.text",
            "body": "Draft the release post for version 2.4",
            "m.mentions": {"user_ids": [bot]},
        }
    )
    await colleague.react(await colleague.read(), "👎")
    await colleague.read()
    await colleague.attach(thread, "notes.txt", b"quince")
    await colleague.read()


async def main(homeserver: str, user: str, password: str, bot: str, store: str) -> None:
    client = nio.AsyncClient(homeserver, user, store_path=store)
    try:
        await talk(client, password, bot)
    finally:
        await client.close()


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
