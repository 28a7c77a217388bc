"""The client itself. The blocking one is generated from the asyncio one."""
