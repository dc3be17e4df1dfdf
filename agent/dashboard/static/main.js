// `state/` knows what is going on, and the panels and the stage show it. Each part sets itself up when imported.
import "./files.js";
import "./voice.js";
import "./panels/captions.js";
import "./panels/controls.js";
import "./panels/lesson.js";
import "./panels/manner.js";
import "./panels/mirror.js";
import "./panels/notice.js";
import "./panels/reading.js";
import "./panels/say.js";
import "./panels/signs.js";
import "./panels/surround.js";
import "./panels/visitor.js";
import "./panels/why.js";
import "./stage/stage.js";
import { connect } from "./state/link.js";

connect();
