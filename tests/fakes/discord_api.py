"""Discord's REST API and gateway on loopback, for a bot that runs as a real process.

simcord covers commands. This covers the rest: authentication, heartbeats and shutdown.
"""

import asyncio
import itertools
import json
import os
import sys
import time
from collections import defaultdict
from datetime import UTC, datetime

from aiohttp import web
from discord.utils import time_snowflake

from tests.fakes.server import FakeServer

TOKEN = "the.right.token"
APPLICATION_ID, GUILD_ID, CHANNEL_ID = "100", "200", "300"
MESSAGE_CONTENT_INTENT = 1 << 15
MESSAGE_CONTENT_FLAG = 1 << 19
UNAUTHORIZED = {"message": "401: Unauthorized", "code": 0}
ALL_PERMISSIONS = str(2**50 - 1)

_ENTRY_POINT_SCRIPT = (
    "import discord, sys; discord.http.Route.BASE = sys.argv.pop(1); "
    "from playrec_db.cli.main import main; main()"
)


def build_user(user_id):
    return {"id": str(user_id), "username": f"user{user_id}", "discriminator": "0", "avatar": None}


def build_response(body, status=200):
    # discord.py reads JSON only when the content type has no charset.
    return web.Response(
        body=json.dumps(body).encode(), status=status, content_type="application/json"
    )


class FakeDiscord(FakeServer):
    def __init__(self, heartbeat_seconds=0.5):
        super().__init__()
        self.heartbeat_seconds = heartbeat_seconds
        self.message_content_allowed = True
        self.token_was_reset = False
        # End the connection without a close frame, so the client gets no close code.
        self.closes_abruptly = False
        self.identify_count = 0
        self.heartbeats = []  # Arrival times.
        self.close_codes = []
        self.connected = asyncio.Event()
        self._replies = defaultdict(asyncio.Queue)
        self._sequence_numbers = itertools.count(1)

    async def run_playrec(self, *arguments, stderr=asyncio.subprocess.PIPE, **settings):
        """Start the command line with `arguments` and `settings`, connected to this server."""
        settings = {"discord_token": TOKEN} | settings
        environment = {f"PLAYREC_{name.upper()}": str(value) for name, value in settings.items()}
        return await asyncio.create_subprocess_exec(
            *(sys.executable, "-c", _ENTRY_POINT_SCRIPT, self.url, *map(str, arguments)),
            env=os.environ | environment,
            stderr=stderr,
        )

    async def send_message(self, member_id, text):
        """Send `text` as `member_id`, and return the bot's reply."""
        message = self._build_message(build_user(member_id), text)
        await self._dispatch("MESSAGE_CREATE", message)
        return await self._replies[message["id"]].get()

    async def invoke_slash_command(self, member_id, name, **options):
        """Invoke `name` as `member_id`, and return the acknowledgement and the follow-up."""
        message = self._build_message(build_user(member_id), "")
        fields = [{"name": field, "type": 3, "value": value} for field, value in options.items()]
        interaction = {
            "id": message["id"],
            "token": message["id"],
            "type": 2,
            "version": 1,
            "application_id": APPLICATION_ID,
            "attachment_size_limit": 2**20,
            "channel": {"id": CHANNEL_ID, "type": 1, "recipients": []},
            "user": message["author"],
            "data": {"id": "1", "type": 1, "name": name, "options": fields},
        }
        await self._dispatch("INTERACTION_CREATE", interaction)
        return [await self._replies[message["id"]].get() for _ in range(2)]

    async def close_gateway(self, code):
        """Close the current connection with `code`, or without it if `closes_abruptly`."""
        if self.closes_abruptly:
            self._transport.abort()
        else:
            await self._socket.close(code=code)

    def build_routes(self):
        gateway = {"shards": 1, "session_start_limit": {}}
        return [
            web.get("/users/@me", self._get_current_user),
            web.get("/oauth2/applications/@me", self._get_application),
            web.get(
                "/gateway/bot",
                self._make_handler(lambda: gateway | {"url": self._get_gateway_url()}),
            ),
            web.put("/applications/{id}/commands", self._make_handler(list)),
            web.post("/channels/{id}/typing", self._make_handler(dict)),
            web.post("/channels/{id}/messages", self._create_message),
            web.post("/interactions/{id}/{token}/callback", self._handle_interaction_response),
            web.post("/webhooks/{id}/{token}", self._handle_interaction_response),
            web.patch(
                "/webhooks/{id}/{token}/messages/@original", self._handle_interaction_response
            ),
            web.get("/", self._handle_gateway),
        ]

    def _get_gateway_url(self):
        return self.url.replace("http", "ws")

    def _make_handler(self, build_body):
        async def handle(_request):
            return build_response(build_body())

        return handle

    async def _get_current_user(self, request):
        if request.headers["Authorization"] != f"Bot {TOKEN}":
            return build_response(UNAUTHORIZED, status=401)
        return build_response(build_user(APPLICATION_ID))

    async def _get_application(self, _request):
        if self.token_was_reset:
            return build_response(UNAUTHORIZED, status=401)
        null_fields = dict.fromkeys(["description", "icon", "bot_require_code_grant", "verify_key"])
        flags = MESSAGE_CONTENT_FLAG if self.message_content_allowed else 0
        application = {
            "id": APPLICATION_ID,
            "name": "playrec",
            "owner": build_user(1),
            "bot_public": True,
        }
        return build_response(null_fields | application | {"flags": flags})

    async def _create_message(self, request):
        if request.content_type == "multipart/form-data":  # The message has attachments.
            payload = json.loads((await request.post())["payload_json"])
        else:
            payload = await request.json()
        self._replies[str(payload["message_reference"]["message_id"])].put_nowait(payload)
        return build_response(
            self._build_message(build_user(APPLICATION_ID), payload.get("content") or "")
        )

    async def _handle_interaction_response(self, request):
        token = request.match_info["token"]
        self._replies[token].put_nowait(await request.json())
        message = self._build_message(build_user(APPLICATION_ID), "")
        return build_response(
            message | {"interaction": {"id": token, "type": 2, "name": "", "user": build_user(1)}}
        )

    def _build_message(self, author, content):
        return {
            "id": str(time_snowflake(datetime.now(UTC)) + next(self._sequence_numbers) % 2**22),
            "channel_id": CHANNEL_ID,
            "guild_id": GUILD_ID,
            "author": author,
            "content": content,
            "type": 0,
        }

    async def _dispatch(self, event, data):
        await self._socket.send_json(
            {"op": 0, "t": event, "s": next(self._sequence_numbers), "d": data}
        )

    async def _handle_gateway(self, request):
        try:
            return await self._serve_socket(request)
        except ConnectionResetError:  # The bot exited while it was reconnecting.
            return web.Response()

    async def _serve_socket(self, request):
        socket = self._socket = web.WebSocketResponse()
        self._transport = request.transport
        await socket.prepare(request)
        hello = {"heartbeat_interval": self.heartbeat_seconds * 1000}
        await socket.send_json({"op": 10, "d": hello})
        async for frame in socket:
            match frame.json():
                case _ if self.token_was_reset:
                    await self.close_gateway(4004)
                case {"op": 1}:
                    self.heartbeats.append(time.perf_counter())
                    await socket.send_json({"op": 11})
                case {"op": 2, "d": identity}:
                    await self._identify(identity)
                case {"op": 6} if not self.message_content_allowed:  # Resume.
                    await self.close_gateway(4014)
        self.close_codes.append(socket.close_code)
        return socket

    async def _identify(self, identity):
        self.identify_count += 1
        if identity["intents"] & MESSAGE_CONTENT_INTENT and not self.message_content_allowed:
            await self.close_gateway(4014)
            return
        session = {"session_id": "session", "resume_gateway_url": self._get_gateway_url()}
        ready = {"user": build_user(APPLICATION_ID), "guilds": [], "shard": identity["shard"]}
        await self._dispatch("READY", session | ready)
        guild = {
            "id": GUILD_ID,
            "name": "Listening room",
            "roles": [{"id": GUILD_ID, "name": "@everyone", "permissions": ALL_PERMISSIONS}],
            "channels": [{"id": CHANNEL_ID, "type": 0, "name": "music", "position": 0}],
            "members": [{"user": build_user(APPLICATION_ID), "roles": [], "flags": 0}],
        }
        await self._dispatch("GUILD_CREATE", guild)
        self.connected.set()
