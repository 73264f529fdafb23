"""The papers' experiments, each run on the ordinary model.

A module here is named for its paper and has `reproduce(plots)`, which draws
into the folder `plots`, unless that is None, and returns its claims.
"""
