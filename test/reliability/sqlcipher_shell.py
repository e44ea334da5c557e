"""Usage: sqlcipher_shell.py MODULE DATABASE

Runs each line of input as a statement under SQLCipher, and answers it with one line."""

import sys

import sqlcipher3


def main() -> None:
    db = sqlcipher3.connect(sys.argv[2], isolation_level=None)
    db.enable_load_extension(True)
    db.load_extension(sys.argv[1])
    for line in sys.stdin:
        try:
            answer = " ".join(str(value) for row in db.execute(line) for value in row)
        except sqlcipher3.Error as error:
            answer = f"error: {error}"
        print(answer, flush=True)
    db.close()


if __name__ == "__main__":
    main()
