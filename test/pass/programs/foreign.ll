; As another front end might write it: no debug information, an unnamed block,
; a masked store, a switch with two cases for one block and a computed goto.
target triple = "x86_64-pc-linux-gnu"

@watched = global [256 x i8] zeroinitializer, align 64

define i32 @choose(i32 %n) noinline {
  switch i32 %n, label %other [i32 1, label %low  i32 2, label %low]
low:
  %is_one = icmp eq i32 %n, 1
  %target = select i1 %is_one, ptr blockaddress(@choose, %other), ptr blockaddress(@choose, %done)
  indirectbr ptr %target, [label %other, label %done]
other:
  br label %done
done:
  ret i32 0
}

define i32 @main() {
  call i32 @choose(i32 0)
  call i32 @choose(i32 1)
  call i32 @choose(i32 2)
  call void @llvm.masked.store.v4i32.p0(<4 x i32> zeroinitializer, ptr @watched, i32 4, <4 x i1> <i1 0, i1 1, i1 0, i1 1>)
  ret i32 0
}

declare void @llvm.masked.store.v4i32.p0(<4 x i32>, ptr, i32, <4 x i1>)
