"""Uses the memcached port given as the argument through pymemcache, and prints "done"."""

import sys

from pymemcache import serde
from pymemcache.client.base import Client

client = Client(("127.0.0.1", int(sys.argv[1])), serde=serde.pickle_serde, timeout=20)

# Writes go with noreply unless it is turned off, so the reads also show that order is kept.
client.set_many({"py:object": {"a": [1, 2]}, "py:text": "naïve", "py:count": 41})
assert client.get_many(["py:object", "py:text", "py:none"]) == {
    "py:object": {"a": [1, 2]},
    "py:text": "naïve",
}
assert client.incr("py:count", 1) == 42
assert client.decr("py:count", 50) == 0
assert client.incr("py:none", 1) is None
assert not client.add("py:text", "other", noreply=False)

client.append("py:text", "!")
value, token = client.gets("py:text")
assert value == "naïve!"
assert client.touch("py:text", 1000, noreply=False)
assert client.cas("py:text", "swapped", token) is True
assert client.cas("py:text", "again", token) is False

assert client.delete("py:text", noreply=False)
assert client.stats()[b"cas_badval"] >= 1
assert client.version().startswith(b"1.6")
client.flush_all()
assert client.get("py:object") is None
print("done")
