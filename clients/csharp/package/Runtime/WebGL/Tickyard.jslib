// The browser's WebSocket and timer, for Browser.cs. No callback comes from within a call.
var TickyardLibrary = {
  $tickyard: {
    Event: { opened: 0, binary: 1, text: 2, lost: 3, tick: 4 },
    // Sockets and tickers by id. Each has a `close`.
    open: {},

    tell: function (callback, id, kind, bytes) {
      if (!tickyard.open[id]) return;
      var size = bytes ? bytes.length : 0;
      var pointer = size ? _malloc(size) : 0;
      if (size) HEAPU8.set(bytes, pointer >>> 0);
      try {
        {{{ makeDynCall('viiii', 'callback') }}}(id, kind, pointer, size);
      } finally {
        if (size) _free(pointer);
      }
    },
  },

  TickyardOpen: function (id, url, callback) {
    var tell = tickyard.tell.bind(null, callback, id);
    var lose = function (detail) {
      tell(tickyard.Event.lost, new TextEncoder().encode(detail));
    };
    var socket;
    try {
      socket = new WebSocket(UTF8ToString(url));
    } catch (error) {
      // Such as for ws:// on a page that came by https://.
      tickyard.open[id] = { close: function () {} };
      setTimeout(lose, 0, error.message);
      return;
    }
    tickyard.open[id] = socket;
    socket.binaryType = "arraybuffer";
    socket.onopen = function () {
      tell(tickyard.Event.opened);
    };
    socket.onmessage = function (message) {
      if (typeof message.data === "string") tell(tickyard.Event.text);
      else tell(tickyard.Event.binary, new Uint8Array(message.data));
    };
    socket.onerror = function () {
      lose("the connection failed");
    };
    socket.onclose = function (event) {
      lose("the connection closed with code " + event.code);
    };
  },

  // Chrome runs a hidden tab's chained timers only once a minute, which is too seldom to keep a
  // connection. A message between one timer and the next breaks the chain.
  TickyardRepeat: function (id, intervalMs, callback) {
    var channel = new MessageChannel();
    var timer;
    var wait = function () {
      timer = setTimeout(function () {
        channel.port2.postMessage(0);
        tickyard.tell(callback, id, tickyard.Event.tick);
      }, intervalMs);
    };
    channel.port1.onmessage = wait;
    tickyard.open[id] = {
      close: function () {
        clearTimeout(timer);
        channel.port1.onmessage = null;
        channel.port1.close();
      },
    };
    wait();
  },

  TickyardSend: function (id, bytes, size) {
    var socket = tickyard.open[id];
    // A copy, since a WebSocket refuses the shared memory of a build with threads.
    if (socket.readyState === WebSocket.OPEN) {
      socket.send(HEAPU8.slice(bytes >>> 0, (bytes >>> 0) + size));
    }
  },

  TickyardClose: function (id) {
    var closing = tickyard.open[id];
    delete tickyard.open[id];
    closing.close();
  },
};

autoAddDeps(TickyardLibrary, "$tickyard");
mergeInto(LibraryManager.library, TickyardLibrary);
