import { useEffect, useLayoutEffect, useState } from "preact/hooks";

import type { Catalogue, Engine } from "./engine/engine";
import { lookOf } from "./games";
import { PlayPage } from "./PlayPage";
import { readRoute } from "./state/links";
import { useKept } from "./state/storage";
import { TrainingPage } from "./TrainingPage";

export function App({ catalogue, engine }: { catalogue: Catalogue; engine: Engine }) {
  const [{ hash, visits }, setAddress] = useState({ hash: location.hash, visits: 0 });
  const [theme, setTheme] = useKept("theme", (kept) => (kept === "light" || kept === "dark" ? kept : ""));
  const { game, page, shared } = readRoute(hash);
  const offer = catalogue.offers.find((one) => one.game === game) ?? catalogue.offers[0];

  useEffect(() => {
    const follow = () => setAddress((before) => ({ hash: location.hash, visits: before.visits + 1 }));
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, []);
  useLayoutEffect(() => {
    document.title = `${lookOf(offer).title} · ${catalogue.title}`;
    if (shared) history.replaceState(null, "", `#${offer.game}`); // or a reload would undo the moves made since
    scrollTo(0, 0);
  }, [visits]);
  useLayoutEffect(() => {
    document.documentElement.style.colorScheme = theme;
  }, [theme]);

  const isDark = theme ? theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  return (
    <>
      <header>
        <b class="brand">
          <img src="icon.svg" alt="" />
          {catalogue.title}
        </b>
        <nav aria-label="Games">
          {catalogue.offers.map((one) => (
            <a href={`#${one.game}`} aria-current={one === offer ? "page" : undefined}>
              {lookOf(one).title}
            </a>
          ))}
        </nav>
        <button onClick={() => setTheme(isDark ? "light" : "dark")}>{isDark ? "Light" : "Dark"}</button>
      </header>
      {page === "training" ? (
        <TrainingPage offer={offer} />
      ) : (
        <PlayPage
          key={visits}
          {...{ engine, offer }}
          limits={catalogue.limits}
          shared={game === offer.game ? shared : undefined}
        />
      )}
      <footer class="quiet">
        Made with Plyground. {catalogue.engine === "browser" && "The engine runs in your browser. "}
        <a href="credits.txt">Credits</a>
      </footer>
    </>
  );
}
