"""Adds `plait-stacks` to gdb. Plait's threads are fibers, which `info threads` cannot see."""
import struct
from contextlib import contextmanager
from typing import Any, Iterator, NamedTuple

import gdb

# As a shim leaves them around its frame address, from low to high.
SAVED_REGISTERS = ("rbx", "r12", "r13", "r14", "r15", "rbp", "rip")
BYTES_BELOW_FRAME = 40
GUARD_BYTES = 1 << 23  # below a stack, where one that has overflowed ends
FINISHED = 3  # of plait::ThreadState


class Fiber(NamedTuple):
    number: int
    finished: bool
    name: str
    stack: range
    frame: int


def read(layout: str, address: int) -> tuple[Any, ...]:
    return struct.unpack(layout, gdb.selected_inferior().read_memory(address, struct.calcsize(layout)))


def register(name: str) -> int:
    return int(gdb.parse_and_eval(f"(unsigned long) ${name}"))


def fibers() -> Iterator[Fiber]:
    """Follows the list of runtime/execution/debugger.cpp."""
    entry = int(gdb.parse_and_eval("*(unsigned long *) &plait_debugger_threads"))
    while entry:
        entry, number, state, name, stack, frame = read("6Q", entry)
        yield Fiber(read("I", number)[0], read("B", state)[0] == FINISHED,
                    read("16s", name)[0].split(b"\0")[0].decode(errors="replace"),
                    range(*read("2Q", stack)), read("Q", frame)[0])


def set_registers(values: dict[str, int]) -> None:
    for name, value in values.items():
        gdb.execute(f"set var ${name} = {value}")


@contextmanager
def standing_in(fiber: Fiber) -> Iterator[None]:
    """Gives the processor the registers that the fiber had when it called Plait."""
    values = dict(zip(SAVED_REGISTERS, read("7Q", fiber.frame - BYTES_BELOW_FRAME)))
    values["rip"] -= 1  # in the call, since the next instruction may belong to the next line
    values["rsp"] = fiber.frame + 16
    before = {name: register(name) for name in values}
    try:
        set_registers(values)
        yield
    finally:
        set_registers(before)


class Stacks(gdb.Command):
    """Print the stack of each thread of the execution that Plait is replaying.
Usage: plait-stacks [ARGUMENTS OF backtrace]"""

    def invoke(self, arguments: str, _from_terminal: bool) -> None:
        threads = sorted(fibers())
        if not threads:
            raise gdb.GdbError("No execution is being replayed in this process.")
        level = gdb.selected_frame().level()
        gdb.newest_frame().select()
        try:
            for fiber in threads:
                self.show(fiber, arguments)
        finally:
            gdb.execute(f"select-frame level {level}")

    @staticmethod
    def show(fiber: Fiber, arguments: str) -> None:
        is_current = register("rsp") in range(fiber.stack.start - GUARD_BYTES, fiber.stack.stop)
        name = f' "{fiber.name}"' if fiber.name else ""
        print(f"\nT{fiber.number}{name}{' (current)' if is_current else ''}:")
        if is_current:
            gdb.execute(f"backtrace {arguments}")
        elif fiber.frame == fiber.stack.stop:
            print("It has not started.")
        elif fiber.finished:
            print("It has finished.")
        else:
            with standing_in(fiber):
                gdb.execute(f"backtrace {arguments}")


Stacks("plait-stacks", gdb.COMMAND_STACK)
