"""A stateful GitHub on loopback, with a real Git repository behind it.

Run `python -m fake_github FOLDER OPENAPI_JSON TOKEN`. It prints its address, answers a JSON order
per line of its input, and ends when that closes. `crates/cli/tests/it/fake_github.rs` drives it.
"""
