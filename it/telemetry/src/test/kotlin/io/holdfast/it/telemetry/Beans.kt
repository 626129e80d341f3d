package io.holdfast.it.telemetry

import io.holdfast.Locked
import java.util.concurrent.CompletableFuture
import java.util.concurrent.CompletionStage
import kotlin.coroutines.Continuation
import kotlin.coroutines.resume

open class Suspending {
    @Locked("stock:#{sku}")
    open suspend fun reserve(sku: String): Int = sku.length
}

open class SuspendingJob {
    @Locked("report", onBusy = Locked.OnBusy.SKIP)
    open suspend fun report() {}
}

@Locked
open class SuspendingInLockedClass {
    open suspend fun reserve() {}
}

open class NotSuspending {
    @Locked("stock:#{sku}")
    open fun reserve(sku: String): CompletionStage<Int> = CompletableFuture.completedFuture(sku.length)

    @Locked("waiting")
    open fun wake(waiting: Continuation<Unit>) = waiting.resume(Unit)
}
