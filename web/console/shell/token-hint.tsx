// Says where this server's token is to be had.
import { useEffect, useState } from "preact/hooks";
import { get } from "../api/request";
import type { Status } from "../api/server";

/** Through a tunnel the page has another address than the console, so the server is asked. */
export function TokenHint() {
  const [address, setAddress] = useState<string | null>(null);
  useEffect(() => {
    // It is refused only beyond loopback, where the token is always in a file.
    get<Status>("status").then(
      (status) => setAddress(status.console_address),
      () => {},
    );
  }, []);
  return (
    <p>
      Open the link that the server printed, or read the file that its log names.
      {address && (
        <>
          {" "}
          Unless it was given <code>--admin-token</code>, you can also run this as its user, on its
          machine:
          <code class="command">tickyard ctl token --admin {address}</code>
        </>
      )}{" "}
      The token is kept until this tab closes.
    </p>
  );
}
