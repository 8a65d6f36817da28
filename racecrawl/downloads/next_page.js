// Clicks the control that leads on from page `number`. Without one it scrolls down, which some lists wait for.
number => {
    const NEXT = /^(?:[下后後]一?[页頁]|next(?:page)?|gotonextpage|older(?:posts|entries)?)$/;
    const MORE = /^(?:[点點][击擊])?(?:加[载載]|[载載]入|查看|[显顯]示|展[开開])更多(?:[内內]容)?$|^(?:load|show|view)more/;
    const PAGER = "[class*=pagi i], [class*=pager i], [class*=pages i], [class$=page i], [id*=page i], [class*=fenye i]";
    const OFF = "[disabled], [aria-disabled=true], [class*=disabled i]";
    const words = text => (text || "").toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
    const text = each => (each.matches("input") ? each.value : each.textContent).trim();
    const labels = each => [text(each), each.title, each.ariaLabel, each.getAttribute("alt")].map(words);
    const leaves = each => /^(?!#!?$|#{3}$|javascript:|$)/i.test(each.closest("a")?.getAttribute("href") ?? "");
    const isBeside = (each, other) => [each, each.parentElement].some(
        node => node?.previousElementSibling && words(text(node.previousElementSibling)) == other);
    const shown = [...document.querySelectorAll("a, button, input, span, li, div, p, i, img, td")].filter(
        each => text(each).length <= 20 && each.getClientRects().length
            && !each.closest("[class*=swiper i], [class*=carousel i], [class*=slick i], [class*=calendar i]"));
    const tests = [
        each => labels(each).some(label => NEXT.test(label)),
        each => each.closest(PAGER) && /(?:^|[-_ ])next(?:$|[-_ ]|page|btn)/i.test(each.getAttribute("class") || ""),
        each => MORE.test(words(text(each))) && !leaves(each),
        each => words(text(each)) == String(number + 1) && isBeside(each, String(number)),
        each => each.closest(PAGER) && /^[>›→»]$/.test(text(each)),
    ];
    window.racecrawlStart = performance.now();
    for (const test of tests) {
        const fitting = shown.filter(test);
        // A click on the innermost reaches whichever element listens.
        const control = fitting.find(each => !fitting.some(other => other != each && each.contains(other)));
        if (!control) continue;
        if (control.closest(OFF)) return "disabled";
        setTimeout(() => (control.querySelector("a, button") || control).click());
        return "clicked";
    }
    scrollTo(0, document.documentElement.scrollHeight);
    // The page hears of it only when it is next drawn, which on a busy machine can take longer than we would wait.
    return new Promise(done => requestAnimationFrame(() => done("scrolled")));
}
