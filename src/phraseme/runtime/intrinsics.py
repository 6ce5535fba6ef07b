"""Processor instructions that Numba does not expose. Only compiled kernels can call them."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

# How many iterations before its use a loop prefetches an element.
PREFETCH_DISTANCE = 16


def _get_element_pointer(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """Emit the address of `array.flat[index]`, where `arguments` starts with those two."""
    array_type, index_type = signature.args[:2]
    array = context.make_array(array_type)(context, builder, arguments[0])
    index = context.cast(builder, arguments[1], index_type, types.intp)
    return builder.gep(array.data, [index])


@intrinsic  # type: ignore[untyped-decorator]
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Prefetch `array.flat[index]` of a C-contiguous array. `index` may be out of bounds."""

    def generate_code(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pointer = _get_element_pointer(context, builder, signature, arguments)
        function_type = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        function = cgutils.get_or_insert_function(builder.module, function_type, "llvm.prefetch.p0")
        read_access, max_locality, data_cache = map(cgutils.int32_t, (0, 3, 1))
        pointer = builder.bitcast(pointer, cgutils.voidptr_t)
        builder.call(function, [pointer, read_access, max_locality, data_cache])

    return types.none(array, index), generate_code


@intrinsic  # type: ignore[untyped-decorator]
def load_int64(_: Any, data: Any, start: Any) -> Any:
    """Load `data[start:start + 8]` of a uint8 array as one unaligned, little-endian int64.

    All eight bytes must be in bounds.
    """

    def generate_code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pointer = _get_element_pointer(context, builder, signature, arguments)
        return builder.load(builder.bitcast(pointer, ir.IntType(64).as_pointer()), align=1)

    return types.int64(data, start), generate_code


@intrinsic  # type: ignore[untyped-decorator]
def store_int64(_: Any, data: Any, start: Any, value: Any) -> Any:
    """Store the int64 `value` in `data[start:start + 8]`, as `load_int64` reads it."""

    def generate_code(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pointer = _get_element_pointer(context, builder, signature, arguments)
        builder.store(arguments[2], builder.bitcast(pointer, ir.IntType(64).as_pointer()), align=1)

    return types.none(data, start, types.int64), generate_code


@intrinsic(prefer_literal=True)  # type: ignore[untyped-decorator]
def allocate_on_stack(_: Any, length: Any, dtype: Any) -> Any:
    """Return an uninitialized array of constant `length`, which the kernel must not return.

    It cannot alias an argument, so the compiler may keep it in vector registers.
    """
    array_type = types.Array(dtype.dtype, 1, "C")

    def generate_code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        element_type = context.get_data_type(array_type.dtype)
        data = cgutils.alloca_once(builder, element_type, size=length.literal_value)
        item_size = cgutils.intp_t(context.get_abi_sizeof(element_type))
        array = context.make_array(array_type)(context, builder)
        shape = [cgutils.intp_t(length.literal_value)]
        context.populate_array(
            array, data=data, shape=shape, strides=[item_size], itemsize=item_size, meminfo=None
        )
        return array._getvalue()

    return array_type(length, dtype), generate_code


@intrinsic  # type: ignore[untyped-decorator]
def count_trailing_zeros(_: Any, mask: Any) -> Any:
    """Return the index of the lowest set bit of the int64 `mask`, or 64 if `mask` is 0."""

    def generate_code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], cgutils.false_bit)

    return types.int64(types.int64), generate_code


@intrinsic  # type: ignore[untyped-decorator]
def select(_: Any, condition: Any, if_true: Any, if_false: Any) -> Any:
    """Return one of two int64 values, without a branch.

    On x86, LLVM turns a conditional expression or a product with a bool back into a branch if an
    operand is loaded from memory. That doubles the time of a loop whose condition is random.
    """

    def generate_code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        instruction = builder.select(*arguments)
        instruction.set_metadata("unpredictable", builder.module.add_metadata([]))
        return instruction

    return types.int64(types.boolean, types.int64, types.int64), generate_code
