; Moves with a mask and a length, which code generation expands for any machine.
target triple = "x86_64-pc-linux-gnu"

@watched = global [64 x i32] zeroinitializer
@format = constant [4 x i8] c"%p\0A\00"

declare i32 @printf(ptr, ...)

define i32 @main(i32 %one) {
  call i32 (ptr, ...) @printf(ptr @format, ptr @watched)
  %three = add i32 %one, 2
  %v = call <4 x i32> @llvm.vp.load.v4i32.p0(ptr @watched, <4 x i1> <i1 1, i1 0, i1 1, i1 1>, i32 %three)
  call void @llvm.vp.store.v4i32.p0(<4 x i32> %v, ptr @watched, <4 x i1> <i1 1, i1 1, i1 1, i1 1>, i32 %one)
  ret i32 0
}
