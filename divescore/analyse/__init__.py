"""From a video to the analysis of each dive in it. All that is slow ends here.

`dive` takes one proposal through tracking, `verify` and `measure`. `pool` and `worker` do that on
every core, and `analyser` deduplicates the results and keeps them in the `cache`.
"""
