// SPDX-License-Identifier: GPL-2.0
// Each request waits for a timer. During the wait of /unlucky, other work takes the event loop.
let sum = 0;

function blockLoop() {
	for (const end = Date.now() + 100; Date.now() < end; )
		for (let i = 0; i < 100000; i++)
			sum = (sum * 31 + i) | 0;
}

require('http').createServer((request, response) => {
	const start = performance.now();

	if (request.url === '/unlucky')
		setImmediate(blockLoop);
	setTimeout(() => {
		const end = performance.now();

		console.log((performance.timeOrigin + end).toFixed(3), (end - start).toFixed(3),
			    process.pid, request.url);
		response.end();
	}, 3);
}).listen('socket');
