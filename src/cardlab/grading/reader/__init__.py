"""Reading a blackjack strategy from a chart or a Q-table, as people save them. `reading` is the way in.

formats, objects, arrays, grids    a file or an object becomes rows of text
chart, table                       the rows become records, each of one state
records, choices                   the records become moves, and the moves a whole strategy
words, labels, order               what a cell means, which hands a label names, and what a file leaves unsaid
"""
