"""Carries out the commands of the conformance suite with a Python client. driver_test.go describes them."""

import asyncio
import dataclasses
import json
import re
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack
from datetime import datetime, timedelta

import hotledger

BLOCKING = sys.argv[1] == "blocking"


class WorkError(Exception):
    pass


def shown(value):
    if isinstance(value, datetime):
        return value.isoformat()
    if isinstance(value, asyncio.CancelledError):
        # A cancellation carries its doubt as a note.
        account, key = re.search(r"'(.*)' .* account '(.*)'", value.__notes__[0]).group(2, 1)
        return {"error": "doubt", "account": account, "key": key}
    if isinstance(value, Exception):
        name = re.sub(r"\B(?=[A-Z])", "_", type(value).__name__.removesuffix("Error")).lower()
        figures = shown(value.problem) if isinstance(value, hotledger.RefusalError) else {}
        attributes = ("account", "key", "charged", "unpaid", "cause", "charge_error", "request_id")
        details = {attribute: getattr(value, attribute) for attribute in attributes if hasattr(value, attribute)}
        return figures | details | {"error": name, "message": str(value)}
    return {field.name.removesuffix("_"): getattr(value, field.name) for field in dataclasses.fields(value)}


def native(name, value):
    """Gives times and durations as a Python program would."""
    if name == "expires_in" and value.endswith("ms"):
        return timedelta(milliseconds=int(value[:-2]))
    return datetime.fromisoformat(value) if name in ("expires_at", "from") else value


class Driver:
    client = iterator = None

    def invoke(self, call):
        fields = {"from_" if n == "from" else n: native(n, v) for n, v in (call["fields"] or {}).items()}
        return getattr(self.client, call["method"])(*call["args"], **fields)

    async def connect(self, config):
        await self.disconnect()
        if "timeout_ms" in config:
            config["timeout"] = config.pop("timeout_ms") / 1000
        self.client = (hotledger.Hotledger if BLOCKING else hotledger.AsyncHotledger)(**config, backoff=0.002)

    async def disconnect(self):
        if self.client:
            self.client.close() if BLOCKING else await self.client.aclose()

    async def call(self, call):
        return self.invoke(call) if BLOCKING else await self.invoke(call)

    async def outcome(self, call):
        try:
            return await self.invoke(call)
        except (hotledger.HotledgerError, asyncio.CancelledError) as error:
            return error

    async def start(self, calls):
        if BLOCKING:
            threads = ThreadPoolExecutor(len(calls))
            self.started = [asyncio.wrap_future(threads.submit(self.invoke, call)) for call in calls]
        else:
            self.started = [asyncio.create_task(self.outcome(call)) for call in calls]

    async def cancel(self, _):
        for task in self.started:
            task.cancel()

    async def finish(self, _):
        return await asyncio.gather(*self.started, return_exceptions=True)

    async def open(self, call):
        if self.iterator:
            self.iterator.close() if BLOCKING else await self.iterator.aclose()
        self.iterator = call and self.invoke(call)

    async def next(self, _):
        return next(self.iterator, None) if BLOCKING else await anext(self.iterator, None)

    async def begin(self, call):
        self.block = AsyncExitStack()
        holding = self.invoke(call)
        self.hold = self.block.enter_context(holding) if BLOCKING else await self.block.enter_async_context(holding)
        return {"key": self.hold.key, "amount": self.hold.amount}

    async def cost(self, cost):
        self.hold.cost = cost

    async def raise_to(self, amount):
        self.hold.raise_to(amount) if BLOCKING else await self.hold.raise_to(amount)
        return self.hold.amount

    async def stopped(self, _):
        while True:
            self.hold.check()
            await asyncio.sleep(0.02)

    async def end(self, cost):
        async with self.block:
            if cost is not None:
                self.hold.cost = cost
        return self.hold.result

    async def fail(self, _):
        try:
            async with self.block:
                raise WorkError
        except WorkError as error:
            if self.hold.charge_error:
                assert str(self.hold.charge_error) in error.__notes__[0]
            error.charge_error = self.hold.charge_error
            raise

    async def verify(self, webhook):
        return hotledger.verify_webhook(webhook["body"].encode(), webhook["headers"], webhook["secret"])


async def main():
    driver = Driver()
    while line := await asyncio.to_thread(sys.stdin.buffer.readline):
        name, argument = json.loads(line)
        try:
            answer = await getattr(driver, name)(argument)
        except Exception as error:
            answer = error
        print(json.dumps(answer, default=shown), flush=True)
    await driver.disconnect()


asyncio.run(main())
