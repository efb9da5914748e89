/* Waits in every way, and prints "NAME WALL CPU" in nanoseconds for each function that it times.
 *
 *   main     nap, read_pipe, compete (for one CPU, with rival), take_lock, take_chained_lock
 *   holder   holds the first lock while it computes (hold_busy) and then sleeps (hold_asleep)
 *   middle   holds the second lock while it waits for the first (relay)
 *
 * The argument is the unit of time in milliseconds.
 */
#define _GNU_SOURCE
#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define NOINLINE static __attribute__((noipa))

static long unit;
static int ends[2];
static atomic_int first_lock, second_lock, rival_goes_on;
static volatile unsigned sink;

/* A stack that starts outside libc can be unwound without it. */
NOINLINE long enter_kernel(long number, long a, long b, long c)
{
#ifdef __s390x__
	register long r1 __asm__("1") = number, r2 __asm__("2") = a, r3 __asm__("3") = b;
	register long r4 __asm__("4") = c, r5 __asm__("5") = 0;

	__asm__ volatile("svc 0" : "+d"(r2) : "d"(r1), "d"(r3), "d"(r4), "d"(r5) : "memory");
	return r2;
#else
	return syscall(number, a, b, c, 0);
#endif
}

static long now(clockid_t clock)
{
	struct timespec time;

	clock_gettime(clock, &time);
	return time.tv_sec * 1000000000L + time.tv_nsec;
}

static void sleep_for(long duration)
{
	struct timespec time = { duration / 1000000000, duration % 1000000000 };

	enter_kernel(SYS_nanosleep, (long)&time, 0, 0);
}

NOINLINE void spin(void)
{
	for (int i = 0; i < 100000; i++)
		sink += i;
}

static void compute_for(long duration)
{
	for (long end = now(CLOCK_MONOTONIC) + duration; now(CLOCK_MONOTONIC) < end;)
		spin();
}

static void await_unlock(atomic_int *lock)
{
	while (*lock)
		enter_kernel(SYS_futex, (long)lock, FUTEX_WAIT, 1);
}

static void unlock(atomic_int *lock)
{
	*lock = 0;
	enter_kernel(SYS_futex, (long)lock, FUTEX_WAKE, 1);
}

/* A thread is often preempted as it reads its CPU clock, so that stays outside the wall time. */
static void time_call(const char *name, void (*function)(void))
{
	long cpu = now(CLOCK_THREAD_CPUTIME_ID), wall = now(CLOCK_MONOTONIC);

	function();
	wall = now(CLOCK_MONOTONIC) - wall;
	printf("%s %ld %ld\n", name, wall, now(CLOCK_THREAD_CPUTIME_ID) - cpu);
}

#define TIME(function) time_call(#function, function)
#define FUNCTION(name, work) \
	NOINLINE void name(void) \
	{ \
		work; \
	}

FUNCTION(nap, for (int i = 0; i < 10; i++) sleep_for(unit / 10))
FUNCTION(read_pipe, enter_kernel(SYS_read, ends[0], (long)&sink, 1))
FUNCTION(compete, compute_for(3 * unit))
FUNCTION(take_lock, await_unlock(&first_lock))
FUNCTION(take_chained_lock, await_unlock(&second_lock))
FUNCTION(relay, await_unlock(&first_lock))
FUNCTION(hold_busy, compute_for(unit))
FUNCTION(hold_asleep, sleep_for(unit))

static void writer(void)
{
	sleep_for(unit);
	enter_kernel(SYS_write, ends[1], (long)"x", 1);
}

static void rival(void)
{
	while (rival_goes_on)
		spin();
}

static void holder(void)
{
	TIME(hold_busy);
	TIME(hold_asleep);
	unlock(&first_lock);
}

static void middle(void)
{
	TIME(relay);
	unlock(&second_lock);
}

struct role {
	const char *name;
	void (*play)(void);
};

static void *play(void *context)
{
	const struct role *role = context;

	prctl(PR_SET_NAME, role->name);
	role->play();
	return NULL;
}

#define START(role_name) \
	({ \
		static struct role role = { #role_name, role_name }; \
		pthread_t thread; \
		pthread_create(&thread, NULL, play, &role); \
		thread; \
	})

int main(int count, char **arguments)
{
	pthread_t one, other;
	cpu_set_t all, here;

	unit = (count > 1 ? atol(arguments[1]) : 100) * 1000000;
	if (pipe(ends))
		return 1;
	TIME(nap);

	one = START(writer);
	TIME(read_pipe);
	pthread_join(one, NULL);

	sched_getaffinity(0, sizeof(all), &all);
	CPU_ZERO(&here);
	CPU_SET(sched_getcpu(), &here);
	sched_setaffinity(0, sizeof(here), &here);
	rival_goes_on = 1;
	one = START(rival);
	TIME(compete);
	rival_goes_on = 0;
	pthread_join(one, NULL);
	sched_setaffinity(0, sizeof(all), &all);

	first_lock = 1;
	one = START(holder);
	TIME(take_lock);
	pthread_join(one, NULL);

	first_lock = second_lock = 1;
	one = START(middle);
	other = START(holder);
	TIME(take_chained_lock);
	pthread_join(one, NULL);
	pthread_join(other, NULL);
	return 0;
}
