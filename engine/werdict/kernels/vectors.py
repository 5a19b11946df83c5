"""64-byte integer vectors for kernels, where numba's own vectorizer needs loops far longer than ours.

They take Python's operators, with a plain number standing for itself in every lane. LLVM turns them into
whatever instructions the machine has. Nothing here checks bounds.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

VECTOR_BYTES = 64


class Vector(types.Type):  # type: ignore[misc]
    def __init__(self, element: Any, lanes: int) -> None:
        self.element, self.lanes = element, lanes
        self.machine_type = ir.VectorType(ir.IntType(getattr(element, "bitwidth", 1)), lanes)
        super().__init__(f"vector({lanes} x {element})")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Vector) -> None:
        super().__init__(manager, kind, kind.machine_type)


def _vector_for(array: Any) -> Vector:
    return Vector(array.dtype, VECTOR_BYTES * 8 // array.dtype.bitwidth)


def _operation(result: Any, kinds: tuple[Any, ...], build: Callable[..., Any]) -> Any:
    """Return an intrinsic's signature, and its code from `build(builder, *arguments)`.

    Arrays arrive as pointers to their data.
    """

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        arguments = [
            context.make_array(kind)(context, builder, value).data if isinstance(kind, types.Array) else value
            for kind, value in zip(signature.args, values, strict=True)
        ]
        built = build(builder, *arguments)
        return context.get_dummy_value() if result is types.none else built

    return result(*kinds), generate


def _address(builder: Any, data: Any, position: Any, machine_type: Any) -> Any:
    return builder.bitcast(builder.gep(data, [position]), machine_type.as_pointer())


def _shuffle(builder: Any, first: Any, second: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(first, second, ir.VectorType(ir.IntType(32), len(order))(order))


def _spread(builder: Any, value: Any, kind: Vector) -> Any:
    if isinstance(value.type, ir.VectorType):
        return value
    first = builder.insert_element(kind.machine_type(None), value, ir.IntType(32)(0))
    return _shuffle(builder, first, first, [0] * kind.lanes)


def _eight_bytes(typing: Any, data: Any, position: Any) -> Any:
    """Load eight bytes from any position as one number, with the first byte lowest."""
    return _operation(
        types.uint64,
        (data, types.int64),
        lambda builder, data, position: builder.load(
            _address(builder, data, position, ir.IntType(64)), align=1
        ),
    )


def _load(typing: Any, array: Any, position: Any) -> Any:
    kind = _vector_for(array)
    return _operation(
        kind,
        (array, types.int64),
        lambda builder, data, position: builder.load(
            _address(builder, data, position, kind.machine_type), align=1
        ),
    )


def _store(typing: Any, array: Any, position: Any, vector: Any) -> Any:
    """Store a vector, cutting each lane to the array's width."""
    stored = Vector(array.dtype, vector.lanes).machine_type

    def build(builder: Any, data: Any, position: Any, value: Any) -> None:
        builder.store(builder.trunc(value, stored), _address(builder, data, position, stored), align=1)

    return _operation(types.none, (array, types.int64, vector), build)


def _load_each(typing: Any, array: Any, positions: Any) -> Any:
    """Load lane `i` from `array[positions[i]]`."""
    kind = _vector_for(array)

    def build(builder: Any, data: Any, positions: Any) -> Any:
        vector = kind.machine_type(None)
        for lane in range(kind.lanes):
            value = builder.load(
                builder.gep(data, [builder.extract_element(positions, ir.IntType(32)(lane))])
            )
            vector = builder.insert_element(vector, value, ir.IntType(32)(lane))
        return vector

    return _operation(kind, (array, positions), build)


def _lane_numbers(typing: Any, array: Any) -> Any:
    """Return 0, 1, 2 and so on, in a vector of this array's kind."""
    kind = _vector_for(array)
    return _operation(kind, (array,), lambda builder, data: kind.machine_type(list(range(kind.lanes))))


def _shift_in(typing: Any, vector: Any, first: Any) -> Any:
    """Shift the lanes up by one, and put `first` in lane 0."""
    order = [vector.lanes, *range(vector.lanes - 1)]
    return _operation(
        vector,
        (vector, vector.element),
        lambda builder, value, first: _shuffle(builder, value, _spread(builder, first, vector), order),
    )


def _shift_out(typing: Any, vector: Any) -> Any:
    """Shift the lanes down by one, and put 0 in the last."""
    order = list(range(1, vector.lanes + 1))
    return _operation(
        vector, (vector,), lambda builder, value: _shuffle(builder, value, vector.machine_type(None), order)
    )


def _running_max(typing: Any, vector: Any) -> Any:
    """Return in each lane the largest of the lanes up to it."""

    def build(builder: Any, value: Any) -> Any:
        for power in range(vector.lanes.bit_length() - 1):
            earlier = _shuffle(builder, value, value, [max(i - 2**power, 0) for i in range(vector.lanes)])
            value = builder.select(builder.icmp_signed(">", earlier, value), earlier, value)
        return value

    return _operation(vector, (vector,), build)


def _last_lane(typing: Any, vector: Any) -> Any:
    last = ir.IntType(32)(vector.lanes - 1)
    return _operation(vector.element, (vector,), lambda builder, value: builder.extract_element(value, last))


def _bits(typing: Any, tests: Any) -> Any:
    """Return the outcomes of a comparison as a number, lane 0 being the lowest bit."""
    return _operation(
        types.uint64,
        (tests,),
        lambda builder, value: builder.zext(builder.bitcast(value, ir.IntType(tests.lanes)), ir.IntType(64)),
    )


def _where(typing: Any, tests: Any, chosen: Any, otherwise: Any) -> Any:
    kind = Vector(types.Integer(f"int{VECTOR_BYTES * 8 // tests.lanes}"), tests.lanes)
    kind = next((given for given in (chosen, otherwise) if isinstance(given, Vector)), kind)
    return _operation(
        kind,
        (tests, *(given if isinstance(given, Vector) else kind.element for given in (chosen, otherwise))),
        lambda builder, tests, *values: builder.select(
            tests, *(_spread(builder, one, kind) for one in values)
        ),
    )


eight_bytes, load, store, load_each = map(intrinsic, (_eight_bytes, _load, _store, _load_each))
lane_numbers, shift_in, shift_out, last_lane = map(
    intrinsic, (_lane_numbers, _shift_in, _shift_out, _last_lane)
)
bits, where, running_max = map(intrinsic, (_bits, _where, _running_max))


def _define_operator(function: Callable[..., Any], instruction: str) -> None:
    compares = not instruction.isidentifier()

    def result_type(left: Any, right: Any) -> Vector | None:
        if not isinstance(left, Vector) or not (right == left or isinstance(right, types.Integer)):
            return None
        return Vector(types.boolean, left.lanes) if compares else left

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        (left, right), (first, second) = signature.args, values
        if right != left:
            second = _spread(builder, context.cast(builder, second, right, left.element), left)
        if compares:
            compare = builder.icmp_signed if left.element.signed else builder.icmp_unsigned
            return compare(instruction, first, second)
        return getattr(builder, instruction)(first, second)

    type_callable(function)(lambda context: result_type)
    lower_builtin(function, Vector, Vector)(generate)
    lower_builtin(function, Vector, types.Integer)(generate)


_INSTRUCTIONS = {"add": "add", "sub": "sub", "and_": "and_", "or_": "or_", "xor": "xor", "rshift": "lshr"}
for _name, _instruction in (_INSTRUCTIONS | {"eq": "==", "lt": "<", "gt": ">"}).items():
    _define_operator(getattr(operator, _name), _instruction)
