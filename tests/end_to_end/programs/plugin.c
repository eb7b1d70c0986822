// A library with state of its own, for a program to load in each execution.
static int calls;
static _Thread_local int thread_calls;

int count_calls(void) { return ++calls + ++thread_calls; }
