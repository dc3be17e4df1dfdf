// The line below the stage that tells of a problem. A click takes it away.
import { $, setText } from "../dom.js";
import { notify, on } from "../state/store.js";

on(["notice"], ({ notice }) => setText($("notice"), notice));
$("notice").onclick = () => notify("");
