"""The alignment rule, written as plainly as it is stated."""


def oracle_alignment(reference, hypothesis, rule="minimal"):
    """One letter of C, S, D or I for each step."""
    gap = 3 if rule == "sclite" else len(reference) + len(hypothesis) + 1
    table = [[gap * column for column in range(len(hypothesis) + 1)]]
    for said in reference:
        above, row = table[-1], [table[-1][0] + gap]
        for column, heard in enumerate(hypothesis):
            row.append(
                min(above[column] + (said != heard) * (gap + 1), above[column + 1] + gap, row[-1] + gap)
            )
        table.append(row)
    row, column, steps = len(reference), len(hypothesis), []
    while row or column:
        wrong = row and column and reference[row - 1] != hypothesis[column - 1]
        if row and column and table[row][column] == table[row - 1][column - 1] + wrong * (gap + 1):
            steps.append("S" if wrong else "C")
            row, column = row - 1, column - 1
        elif column and table[row][column] == table[row][column - 1] + gap:
            steps.append("I")
            column -= 1
        else:
            steps.append("D")
            row -= 1
    return "".join(reversed(steps))


def letters(ops):
    return "".join("CSDI"[op] for op in ops)
