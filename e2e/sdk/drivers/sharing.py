"""Shares one Python client between processes, event loops or streams. It takes a story's name and a service's URL."""

import asyncio
import multiprocessing
import os
import sys
from collections.abc import Callable
from contextlib import AsyncExitStack, aclosing

import httpx
from hotledger import AsyncHotledger, Hotledger, InsufficientFundsError, TransportError

STORY, URL = sys.argv[1:]


def forks() -> None:
    """With one attempt, a reply that reached the wrong worker cannot be made good by a retry."""
    for name, options in {"plain": {}, "merged": {"merge": True}, "factory": {"http": httpx.Client}}.items():
        with Hotledger(URL, attempts=1, timeout=20, **options) as client:
            client.create_account(id=name, opening_balance=1000)
            in_forks(4, debit_and_overdraw, client, name)
            assert client.get_account(name).balance == 800

    with httpx.Client() as http:
        client = Hotledger(URL, http=http)
        client.get_account("plain")
        in_forks(1, is_not_sent, client)
        assert client.get_account("plain").balance == 800


def in_forks(count: int, work: Callable[..., None], *arguments: object) -> None:
    workers = [multiprocessing.get_context("fork").Process(target=work, args=arguments) for _ in range(count)]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()
    assert [worker.exitcode for worker in workers] == [0] * count


def debit_and_overdraw(client: Hotledger, account: str) -> None:
    for _ in range(50):
        client.debit(account, amount=1)
        try:
            client.debit(account, amount=5000)
        except InsufficientFundsError:
            continue
        raise AssertionError("a debit above the balance passed")
    # This must leave the parent's connections open.
    client.close()


def is_not_sent(client: Hotledger) -> None:
    try:
        client.debit("plain", amount=1)
    except TransportError as error:
        assert "give a function" in str(error), error
    else:
        raise AssertionError("the parent's connection was used")


def loops() -> None:
    for name, options in {"plain": {}, "merged": {"merge": True}, "factory": {"http": httpx.AsyncClient}}.items():
        client = AsyncHotledger(URL, attempts=1, **options)
        asyncio.run(client.create_account(id=name, opening_balance=1000))
        open_files = len(os.listdir("/dev/fd"))
        balances = [asyncio.run(client.debit(name, amount=1)).balance for _ in range(5)]
        assert balances == [999, 998, 997, 996, 995], balances
        assert len(os.listdir("/dev/fd")) == open_files, "the connections of an ended loop are still open"
        asyncio.run(client.aclose())


async def streams() -> None:
    async with AsyncHotledger(URL, attempts=1, timeout=20) as client, AsyncExitStack() as opened:
        await client.create_account(id="acme", opening_balance=1000)
        followed = [await opened.enter_async_context(aclosing(client.stream("acme"))) for _ in range(100)]
        await asyncio.gather(*map(anext, followed))
        assert (await client.debit("acme", amount=1)).balance == 999
        assert (await anext(followed[-1])).balance == 999


{"forks": forks, "loops": loops, "streams": lambda: asyncio.run(streams())}[STORY]()
