<%-- SPDX-License-Identifier: GPL-2.0 --%>
<%@ page session="false" import="java.util.*, java.util.concurrent.*" %>
<%!
final ExecutorService refresher = Executors.newSingleThreadExecutor(task -> new Thread(task, "refresher"));
// So many live objects make a full collection slow.
final List<Object> cache = new LinkedList<>(Collections.nCopies(3000000, ""));
long sum;

void compute(int ms) {
	for (long end = System.nanoTime() + ms * 1000000L; System.nanoTime() < end; )
		for (int i = 0; i < 10000; i++)
			sum = sum * 31 + i;
}

// Returns once the refresher has the monitor.
void hold() throws InterruptedException {
	CountDownLatch held = new CountDownLatch(1);

	refresher.execute(() -> {
		synchronized (cache) {
			held.countDown();
			compute(120);
		}
	});
	held.await();
}
%><%
if (request.getParameter("hold") != null) {
	hold();
	return;
}
if (request.getParameter("collect") != null)
	System.gc();
synchronized (cache) {
	compute(3);
}
%>
