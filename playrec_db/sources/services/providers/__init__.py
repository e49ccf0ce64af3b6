"""One module per service. The registry discovers them, and uses the module name as the key.

Link parsing imports all of these modules, so they import neither aiohttp nor pydantic.
"""
