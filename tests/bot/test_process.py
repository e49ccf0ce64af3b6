"""`playrec bot` and `playrec doctor` against a loopback Discord."""

import asyncio
import json

import discord
import pytest

from bot.run import open_bot
from bot.settings import BotSettings
from tests.fakes.discord_api import TOKEN, FakeDiscord
from tests.fakes.music import Song


@pytest.fixture
async def fake_discord(services, tmp_path, monkeypatch):
    fake = FakeDiscord()
    await fake.start()
    monkeypatch.setattr(discord.http.Route, "BASE", fake.url)
    services.set_environment(discord_token=TOKEN, memory_url=f"sqlite:///{tmp_path}/memory.sqlite")
    yield fake
    await fake.stop()


@pytest.fixture
async def start_bot(fake_discord, demo_catalog):
    started = []

    async def start(**settings):
        started.append(await fake_discord.run_playrec("bot", db=demo_catalog, **settings))
        return started[-1]

    yield start
    for process in started:
        if process.returncode is None:
            process.kill()
            await process.wait()


async def wait_for_exit(process):
    _, log = await asyncio.wait_for(process.communicate(), 60)
    assert b"Traceback" not in log
    assert TOKEN.encode() not in log
    return process.returncode, log.decode()


async def test_slow_replies_are_deferred_and_sent_during_shutdown(
    fake_discord, start_bot, services
):
    services.sign_in()
    link = services.spotify.add_playlist("Slow", [Song("Toto", "Africa")])
    services.spotify.delay_seconds = 1.2
    bot = await start_bot()
    await asyncio.wait_for(fake_discord.connected.wait(), 60)

    message_task = asyncio.create_task(fake_discord.send_message(1, f"!recommend {link}"))
    slash_task = asyncio.create_task(fake_discord.invoke_slash_command(2, "recommend", seeds=link))
    while len(services.spotify.requests) < 2 and not message_task.done():
        await asyncio.sleep(0.01)
    bot.terminate()

    assert (await wait_for_exit(bot))[0] == 0
    reply = await asyncio.wait_for(message_task, 1)
    assert "“Slow”" in reply["embeds"][0]["title"]
    assert reply["allowed_mentions"]["parse"] == []
    deferral, answer = await asyncio.wait_for(slash_task, 1)
    assert (deferral["type"], answer["embeds"]) == (5, reply["embeds"])
    assert fake_discord.close_codes == [1000]
    [webhook_path] = [path for path in fake_discord.requests if path.startswith("/webhooks")]
    assert webhook_path.endswith("/messages/@original")


async def test_invalid_token_exits_with_configuration_code(fake_discord, start_bot):
    code, log = await wait_for_exit(await start_bot(discord_token="a.wrong.token"))
    assert (code, fake_discord.requests) == (78, ["/users/@me"])
    assert "Reset Token" in log
    assert "a.wrong.token" not in log


@pytest.mark.parametrize("closes_abruptly", [False, True])
async def test_token_reset_while_running_exits_with_configuration_code(
    fake_discord, start_bot, closes_abruptly
):
    fake_discord.closes_abruptly = closes_abruptly
    bot = await start_bot()
    await asyncio.wait_for(fake_discord.connected.wait(), 60)
    fake_discord.token_was_reset = True
    code, log = await wait_for_exit(bot)
    assert (code, fake_discord.identify_count) == (78, 1)
    assert "Reset Token" in log


async def test_missing_intent_exits_with_configuration_code(fake_discord, start_bot):
    fake_discord.message_content_allowed = False
    fake_discord.closes_abruptly = True
    code, log = await wait_for_exit(await start_bot())
    assert (code, fake_discord.identify_count) == (78, 0)
    assert "PLAYREC_MESSAGE_CONTENT=false" in log


async def test_intent_revoked_with_abrupt_close_stops_the_bot(fake_discord, start_bot):
    bot = await start_bot()
    await asyncio.wait_for(fake_discord.connected.wait(), 60)
    fake_discord.message_content_allowed = False
    fake_discord.closes_abruptly = True
    await fake_discord.close_gateway(4014)
    code, log = await wait_for_exit(bot)
    assert (code, fake_discord.identify_count) == (78, 1)
    assert "PLAYREC_MESSAGE_CONTENT=false" in log


async def test_bot_and_doctor_use_the_system_proxy(
    fake_discord, services, playrec, demo_catalog, monkeypatch
):
    # The stand-in is also the proxy, and the only route to the API at `services.untrusted_host`.
    monkeypatch.setattr(discord.http.Route, "BASE", services.untrusted_host.url)
    monkeypatch.setenv("http_proxy", fake_discord.url.replace("//", "//operator:hunter2@"))
    monkeypatch.setenv("no_proxy", "")
    async with open_bot(demo_catalog, BotSettings()) as bot, bot:
        await bot.login(TOKEN)
        assert "hunter2" not in bot.http.proxy
    _, results = await run_doctor(playrec, demo_catalog)
    assert results["token"]["status"] == "ok"
    assert fake_discord.requests.count("/users/@me") == 2
    assert not services.untrusted_host.requests


@pytest.mark.parametrize(
    ("settings", "advice"),
    [
        ({"discord_token": ""}, "Set PLAYREC_DISCORD_TOKEN"),
        ({"workers": "many"}, "PLAYREC_WORKERS"),
        ({"shard_ids": "0,2", "shard_count": "2"}, "PLAYREC_SHARD_COUNT"),
        ({}, "playrec demo"),
    ],
)
async def test_startup_error_names_next_step(
    fake_discord, services, playrec, tmp_path, monkeypatch, settings, advice
):
    monkeypatch.delenv("DISCORD_TOKEN", raising=False)
    services.set_environment(**settings)
    outcome = await asyncio.to_thread(playrec, "bot", db=tmp_path / "missing.duckdb")
    assert outcome.code != 0
    assert advice in outcome.err
    assert not fake_discord.requests


async def run_doctor(playrec, db):
    outcome = await asyncio.to_thread(playrec, "doctor", "--format", "json", db=db)
    assert TOKEN not in outcome.out
    return outcome.code, {row["check"]: row for row in json.loads(outcome.out)}


async def test_doctor_passes_valid_setup_and_prints_invite_url(fake_discord, playrec, demo_catalog):
    code, results = await run_doctor(playrec, demo_catalog)
    assert code == 0
    assert {results[check]["status"] for check in ("catalog", "memory", "token", "intent")} == {
        "ok"
    }
    assert "client_id=100&scope=bot+applications.commands" in results["invite"]["detail"]
    assert any("Deezer" in check for check in results)
    assert fake_discord.identify_count == 0


async def test_doctor_reports_every_failed_check(fake_discord, services, playrec, tmp_path):
    fake_discord.message_content_allowed = False
    code, results = await run_doctor(playrec, tmp_path / "missing.duckdb")
    failed = {check for check, row in results.items() if row["status"] == "failed"}
    assert (code, failed) == (1, {"catalog", "intent"})

    services.set_environment(discord_token="a.wrong.token")
    _, results = await run_doctor(playrec, tmp_path / "missing.duckdb")
    assert "Reset Token" in results["token"]["detail"]
