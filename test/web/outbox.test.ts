import { expect, test } from "vitest";
import { createOutbox } from "../../src/web/socket.ts";

test("a viewer that falls behind gets the newest of each topic, and nothing else is kept for it", () => {
  const sent = [];
  let finish = () => {};
  const post = createOutbox((data, onSent) => {
    sent.push(data);
    finish = onSent;
  });

  for (let frame = 1; frame <= 1000; frame++) {
    post("frame", `frame ${frame}`);
    if (frame === 10) post("task", "stopping");
  }
  expect(sent).toEqual(["frame 1"]);

  for (let times = 0; times < 3; times++) finish();
  post("frame", "after a rest");
  expect(sent).toEqual(["frame 1", "frame 1000", "stopping", "after a rest"]);
});
