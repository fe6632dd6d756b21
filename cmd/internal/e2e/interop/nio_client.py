"""A colleague's client on matrix-nio, which a test tells what to do.

Usage: nio_client.py HOMESERVER USER PASSWORD STORE_FOLDER
Prints a line once it has its keys. Then answers each JSON line with one.
"""

import asyncio
import json
import sys
from typing import Any

import nio


async def catch_up(client: nio.AsyncClient) -> None:
    await client.sync(timeout=0)
    if client.should_upload_keys:
        await client.keys_upload()
    if client.should_query_keys:
        await client.keys_query()


async def obey(client: nio.AsyncClient, order: dict[str, Any]) -> object:
    await catch_up(client)
    if order["do"] == "highlights":
        return client.rooms[order["room"]].unread_highlights
    sent = await client.room_send(
        order["room"], order["type"], order["content"], ignore_unverified_devices=True
    )
    return sent.event_id


async def main(homeserver: str, user: str, password: str, store: str) -> None:
    client = nio.AsyncClient(homeserver, user, store_path=store)
    try:
        await client.login(password)
        await catch_up(client)
        print(json.dumps("ready"), flush=True)
        while line := await asyncio.to_thread(sys.stdin.readline):
            print(json.dumps(await obey(client, json.loads(line))), flush=True)
    finally:
        await client.close()


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
