// The API's page: Swagger UI, in the system's light or dark setting.
const dark = matchMedia("(prefers-color-scheme: dark)");
const follow = () => document.documentElement.classList.toggle("dark-mode", dark.matches);
dark.addEventListener("change", follow);
follow();

const domNode = document.getElementById("swagger-ui");
SwaggerUIBundle({ domNode, url: domNode.dataset.document, deepLinking: true, validatorUrl: null, defaultModelsExpandDepth: 0 });
