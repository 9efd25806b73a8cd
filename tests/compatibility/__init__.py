"""What users of the released version rely on, tested from outside so that the inside is free to change.

After an intended change, run `pytest -n0 tests/compatibility --update-snapshots` and read the diff.
surface.json is only ever edited by hand: add to it at a release, and take from it only to break a promise.
"""
