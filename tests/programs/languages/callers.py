def leaf():
    return 1  # line: leaf


class Shop:
    def sell(self):
        return [leaf() for _ in range(3)]


def stock():
    for _ in range(5):
        leaf()


def audit():
    def count():
        leaf()

    count()
    count()


Shop().sell()
stock()
audit()
