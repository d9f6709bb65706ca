"""Reading a blackjack strategy from a chart or a Q-table, as people save them.

reading                             the way in: from files or objects to a `Strategy` or a casino's `Chart`
formats, objects, arrays, sheets    a file or an object, as rows of text
chart, labels                       rows that are a chart
qtable, headers, columns            rows that are a table of states
order                               what a file leaves unsaid: `--columns`, legends and assumptions
choices                             what all the rows say, gathered in one place
"""
