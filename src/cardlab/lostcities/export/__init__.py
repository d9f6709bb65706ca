"""The table as one HTML file, which plays with no server.

The page is the front end of `cardlab play`. A script in static/ takes the place of the served one with the same path,
and static/engine/ has what must run in the browser: the rules, the observations and the network.
"""
