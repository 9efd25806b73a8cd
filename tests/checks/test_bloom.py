import random

from thoughtline.checks.bloom import BloomFilter


def test_the_bloom_filter_misses_nothing_and_grows_to_keep_its_error_low():
    rng, bloom = random.Random(0), BloomFilter(5_000, 0.001)
    assert (bloom.size, bloom.hashes) == (71_888, 10)
    keys = [rng.getrandbits(63) for _ in range(20_000)]
    for key in keys:
        bloom.add(key)
    assert all(key in bloom for key in keys)
    assert sum(rng.getrandbits(63) in bloom for _ in range(20_000)) < 0.003 * 20_000
