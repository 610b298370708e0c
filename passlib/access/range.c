#include "access/range.h"
#include "target/target.h"

LLVMValueRef
access_flat_address(struct ir *ir, LLVMValueRef pointer)
{
	return LLVMTypeOf(pointer) == ir->ptr ?
	    pointer :
	    target_of(ir->module)->flat_address(ir, pointer);
}

struct access
access_range(
    struct ir *ir, LLVMValueRef pointer, LLVMValueRef size, bool is_write)
{
	return (struct access){
	    .address = access_flat_address(ir, pointer),
	    .size = ir_to_i64(ir, size),
	    .is_write = is_write,
	};
}
