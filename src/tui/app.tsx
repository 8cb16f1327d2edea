/** The Ink app: whichever screen is open, over a message and the footer. */
import { Box, type Instance, render, Text } from "ink";
import { type ReactNode, useSyncExternalStore } from "react";
import { Footer, Message, messageRows } from "./components/footer.tsx";
import { PaletteContext, paletteFor } from "./components/rows.tsx";
import type { Library } from "./effects/library.ts";
import { useCost, useFreshList, useGrowingRun, useKeys, useWindowSize } from "./hooks.ts";
import { screenOf, update } from "./screens/table.ts";
import { roomOf, SMALLEST } from "./state/layout.ts";
import type { Session } from "./state/session.ts";
import type { State } from "./state/state.ts";

export function Frame({ state }: { state: State }): ReactNode {
  if (state.columns < SMALLEST.columns || state.rows < SMALLEST.rows) {
    return (
      <Box height={Math.max(state.rows - 1, 1)} overflowY="hidden">
        <Text>{`Too small: Turnscope needs ${SMALLEST.columns}×${SMALLEST.rows}.`}</Text>
      </Box>
    );
  }
  const { width, height } = roomOf(state);
  const { Body, hints } = screenOf(state);
  const message = messageRows(state);
  return (
    <Box flexDirection="column" width={width} marginLeft={1}>
      <Box height={message.length > 0 ? height - message.length - 1 : height} overflowY="hidden">
        <Box flexDirection="column" width={width} height={height}>
          <Body {...state} />
        </Box>
      </Box>
      <Message rows={message} />
      <Footer state={state} hints={hints(state)} />
    </Box>
  );
}

function App({ session, library }: { session: Session; library: Library }): ReactNode {
  const state = useSyncExternalStore(session.subscribe, session.state);
  useKeys(session, update);
  useWindowSize(session);
  useGrowingRun(session, state.view?.run);
  useCost(session, state.view);
  useFreshList(session, library, !state.view && !state.scan);
  return <Frame state={state} />;
}

export function mount(session: Session, library: Library, keyboard: NodeJS.ReadStream): Instance {
  // The session already gathers a burst of changes into one frame, so Ink need not hold any back.
  const options = { stdin: keyboard, exitOnCtrlC: false, isScreenReaderEnabled: false, maxFps: 1000 };
  return render(
    <PaletteContext value={paletteFor(process.stdout)}>
      <App session={session} library={library} />
    </PaletteContext>,
    options,
  );
}
