"""Functions that would notice a careless point."""
import marshal
import subprocess
import sys


def make(first, second):
    return dict(**locals())


def shipped():
    return "shipped"


class Log:
    def close(self):
        print("closed")

    def __del__(self):
        self.close()


Log()
closed_as_python_ends = Log()
print(make(1, 2), flush=True)
subprocess.run([sys.executable, "-c",
                "import marshal, sys; print(eval(marshal.loads(sys.stdin.buffer.read())))"],
               input=marshal.dumps(shipped.__code__))
